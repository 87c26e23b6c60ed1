"""Ways to deploy feedvault. This package is not in the wheel."""
