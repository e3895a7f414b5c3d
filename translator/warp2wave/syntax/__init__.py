"""One file as tokens, directives, `#if` arms and syntax trees."""
