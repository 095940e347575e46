"""The signals that a crawl sends. Connect to them with ``crawler.signals.connect``."""

wrapper_learned = object()
"""A new template has its first wrapper. Arguments: template, version, wrapper, spider."""
wrapper_drifted = object()
"""A template's pages have changed. Arguments: template, fields, reason, spider."""
wrapper_refreshed = object()
"""A template has a new version. Arguments: template, version, wrapper, cause, spider."""
field_lost = object()
"""A field is null from now on. Arguments: template, field, spider."""
