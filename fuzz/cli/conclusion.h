/* The closing words of a campaign. */
#pragma once
#include "fuzz/cli/commands.h"

/* Prints the summary of a campaign or of a merge, and returns the exit code that it calls for. */
ExitCode conclude_campaign(const Options *options, const Summary *summary);
