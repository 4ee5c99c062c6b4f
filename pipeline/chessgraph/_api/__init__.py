"""The public functions, which `chessgraph` re-exports."""
