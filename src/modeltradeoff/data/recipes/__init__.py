"""From raw files to a `Dataset`. The config names a recipe as `module.function`."""
