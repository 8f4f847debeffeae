#include "base/encoding.h"

#include <glib.h>
#include <string.h>
#include <unicode/ucsdet.h>

/* ICU's way to leave out its 31 MB of tables, of which its detector uses none. */
const uint64_t U_ICUDATA_ENTRY_POINT[8];

/* Among all that ICU knows, a short Western text is often taken for another script. */
static const char *const encodings[] = {"UTF-16LE", "UTF-16BE",   "UTF-32LE",
                                        "UTF-32BE", "ISO-8859-1", NULL};

static char *convert(Bytes bytes, gsize *size) {
    UErrorCode error = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&error);
    UEnumeration *known = ucsdet_getAllDetectableCharsets(detector, &error);
    for (const char *name; (name = uenum_next(known, NULL, &error));)
        ucsdet_setDetectableCharset(detector, name, (UBool)g_strv_contains(encodings, name),
                                    &error);
    ucsdet_setText(detector, (const char *)bytes.data, (int32_t)MIN(bytes.size, INT32_MAX), &error);
    const UCharsetMatch *match = ucsdet_detect(detector, &error);
    char *text =
        g_convert((const char *)bytes.data, (gssize)bytes.size, "UTF-8",
                  match ? ucsdet_getName(match, &error) : "WINDOWS-1252", NULL, size, NULL);
    uenum_close(known);
    ucsdet_close(detector);
    return text;
}

char *text_decode(Bytes bytes, Status *status) {
    gsize size = bytes.size;
    char *text = g_utf8_validate_len((const char *)bytes.data, size, NULL)
                     ? g_strndup(size > 0 ? (const char *)bytes.data : "", size)
                     : convert(bytes, &size);
    if (!text || strlen(text) != size) {
        g_free(text);
        status_set(status, STATUS_INVALID, "is not a text file");
        return NULL;
    }
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        memmove(text, text + strlen(BYTE_ORDER_MARK), size + 1 - strlen(BYTE_ORDER_MARK));
    return text;
}
