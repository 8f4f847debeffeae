/* The JSON of finding.json and summary.json, which docs/formats.md describes. Only reports/ uses
 * this: other folders see the structs. */
#pragma once
#include "reports/stored/codec.h"

enum { REPORT_FORMAT = 1 };

/* For TargetLabel, Diagnosis, FindingEntry, CampaignSetup and Summary. */
extern const Codec *const target_codec;
extern const Codec *const diagnosis_codec;
extern const Codec *const finding_codec;
extern const Codec *const setup_codec;
extern const Codec *const summary_codec;

/* A whole file's object, with its `format`. The caller owns it. */
json_t *format_write(const Codec *codec, const void *value);

/* A file's JSON whatever its format, or NULL. The caller owns it. */
json_t *format_parse(const char *path, Status *status);

/* The same without its `format`. Fails if it has none, or a newer one than this version's. */
json_t *format_read(const char *path, Status *status);
