"""The drop-ins, against the libraries that they replace."""
