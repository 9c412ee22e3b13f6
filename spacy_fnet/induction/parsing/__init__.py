"""From raw text to parses, and from a parse to its names, type nouns and triples."""
