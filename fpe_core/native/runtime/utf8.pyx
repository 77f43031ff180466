# UTF-8. Surrogates pass both ways, so that a kept value comes back as it was; no alphabet has one.

from libc.stdint cimport int64_t, uint8_t, uint32_t

cdef enum:
    LAST_CODE_POINT = 0x10FFFF
    NOT_A_CODE_POINT = 0x7FFFFFFF


cdef inline int utf8_size(uint32_t point) noexcept nogil:
    return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)


cdef inline int write_utf8(uint8_t* text, uint32_t point) noexcept nogil:
    """Returns the size."""
    if point < 0x80:
        text[0] = <uint8_t>point
        return 1
    cdef int i, size = utf8_size(point)
    for i in range(size - 1, 0, -1):
        text[i] = 0x80 | (point & 0x3F)
        point >>= 6
    text[0] = <uint8_t>((0xF00 >> size) | point)
    return size


cdef inline uint32_t read_utf8(const uint8_t** cursor, const uint8_t* end) noexcept nogil:
    """Advances by at least one byte. A malformed or overlong form gives NOT_A_CODE_POINT."""
    cdef const uint8_t* text = cursor[0]
    cdef uint32_t point = text[0]
    cursor[0] += 1
    if point < 0x80:
        return point
    cdef int i, size = 2 + (point >= 0xE0) + (point >= 0xF0)
    if point < 0xC0 or point >= 0xF8 or size > end - text:
        return NOT_A_CODE_POINT
    point &= 0x7F >> size
    for i in range(1, size):
        if text[i] & 0xC0 != 0x80:
            return NOT_A_CODE_POINT
        point = point << 6 | (text[i] & 0x3F)
    cursor[0] = text + size
    return point if utf8_size(point) == size else NOT_A_CODE_POINT


cdef inline int64_t count_code_points(const uint8_t* text, int64_t size) noexcept nogil:
    cdef int64_t i, count = 0
    for i in range(size):
        count += text[i] & 0xC0 != 0x80
    return count


cdef inline int64_t code_points_to_utf8(const void* points, int width, int64_t count, uint8_t* text) noexcept nogil:
    """Returns the size, at most 4 * count, or -1 if a code point is out of range."""
    cdef int64_t i, size = 0
    cdef uint32_t point, combined = 0
    for i in range(count):
        point = read_code_point(width, points, i)
        text[i] = <uint8_t>point
        combined |= point
    if combined < 0x80:
        return count
    for i in range(count):
        point = read_code_point(width, points, i)
        if point > LAST_CODE_POINT:
            return -1
        size += write_utf8(text + size, point)
    return size


cdef inline void utf8_to_code_points(const uint8_t* text, int64_t size, uint32_t* points, int64_t room) noexcept nogil:
    cdef const uint8_t* end = text + size
    cdef int64_t i
    cdef uint8_t combined = 0
    for i in range(size):
        combined |= text[i]
    if combined < 0x80:
        for i in range(min(size, room)):
            points[i] = text[i]
        return
    for i in range(room):
        points[i] = read_utf8(&text, end) if text < end else 0
