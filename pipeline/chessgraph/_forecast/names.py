"""The names of the models, for callers that must not wait for scikit-learn to load."""

MODELS = (
    "base-rates",
    "fairness-product",
    "fairness-goodness",
    "strength",
    "strength-network",
    "pagerank-rule",
    "timed-pagerank-rule",
    "combined",
    "combined-network",
)

DEFAULT_MODEL = "combined"
