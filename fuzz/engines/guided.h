/* A campaign whose cases come from libFuzzer or AFL++. */
#pragma once
#include "fuzz/campaign/campaign.h"
#include "fuzz/engines/engine.h"

/* Each job runs an engine, and the engines share their tapes. The campaign's corpus, if it has
 * one, is read first and added to at the end. */
CaseSource guided_source(const GuidedEngine *engine);
