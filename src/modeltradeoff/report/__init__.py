"""Sections of sentences, tables and figures, and the pages that show them."""
