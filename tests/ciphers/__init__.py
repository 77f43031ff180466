"""The ciphers: FF1, FFX, FF3, BPS and VFPE."""
