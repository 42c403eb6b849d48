"""Each paper on its own plant, with our figures beside the published ones."""
