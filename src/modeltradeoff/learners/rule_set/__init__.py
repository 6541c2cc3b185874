"""BRCG: Boolean rule sets by column generation (Dash, Günlük and Wei, 2018)."""
