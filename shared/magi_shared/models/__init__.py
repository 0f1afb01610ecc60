"""Language models behind one vocabulary, with a translator for each provider."""
