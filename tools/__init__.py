"""What remakes `assets/`: `python -m tools --help`, in a checkout. It is not in the wheel."""
