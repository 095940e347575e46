"""A wrapper in other people's languages: XPath, a parsel callback and JSON Schema."""
