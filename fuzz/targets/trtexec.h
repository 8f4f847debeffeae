/* The Polygraphy and trtexec commands for a finding, and the input files that they read. */
#pragma once
#include "reports/bug/bug_report.h"

extern const VendorTools tensorrt_tools;
