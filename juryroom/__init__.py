"""Settings, URLs, the command line and the process supervisor."""
