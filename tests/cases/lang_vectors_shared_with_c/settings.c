#include "settings.h"

void read_settings(Settings* settings) { settings->origin.x = 5; }
