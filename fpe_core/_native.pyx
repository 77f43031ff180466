# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, binding=False, freethreading_compatible=True
"""The native backend. Its parts make one binary, so that calls between them can be inlined."""

include "native/runtime/c_api.pyx"
include "native/runtime/memory.pyx"
include "native/runtime/scratch.pyx"
include "native/runtime/workspace.pyx"
include "native/runtime/utf8.pyx"
include "native/runtime/byte_sets.pyx"

include "native/arithmetic/words.pyx"
include "native/arithmetic/limbs.pyx"
include "native/arithmetic/products.pyx"
include "native/arithmetic/numerals.pyx"
include "native/arithmetic/powers.pyx"
include "native/arithmetic/ladder.pyx"
include "native/arithmetic/alphabet.pyx"

include "native/modes/aes.pyx"
include "native/modes/blowfish.pyx"
include "native/modes/block_ciphers.pyx"
include "native/modes/tile.pyx"
include "native/modes/symbols.pyx"
include "native/modes/cbcmac.pyx"
include "native/modes/mode.pyx"
include "native/modes/ff1.pyx"
include "native/modes/bps.pyx"
include "native/modes/vfpe.pyx"
include "native/modes/table.pyx"
include "native/modes/single.pyx"

include "native/columns/readers.pyx"
include "native/columns/writers.pyx"
include "native/columns/numpy.pyx"
include "native/columns/arrow_export.pyx"
include "native/columns/arrow_writers.pyx"
include "native/columns/dictionaries.pyx"
include "native/columns/engine.pyx"
include "native/columns/workers.pyx"
include "native/columns/nonces.pyx"
include "native/columns/job.pyx"

include "native/formats/integers.pyx"

include "native/modes/worker.pyx"
include "native/modes/engine.pyx"

include "native/formats/rankers.pyx"
include "native/formats/text_rankers.pyx"
include "native/formats/number_rankers.pyx"
include "native/formats/range_rankers.pyx"
include "native/formats/engine.pyx"

include "native/files/csv.pyx"

include "native/backend.pyx"
