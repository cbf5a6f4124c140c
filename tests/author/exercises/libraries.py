import pandas as pd
import torch

from grader.author import exercise


def batches(rng):
    yield {"x": torch.randn(3, 4)}


def with_gradient(normalised, x):
    x.requires_grad_()
    output = normalised(x)
    (output**3).sum().backward()
    return output, x.grad


@exercise(points=5, checks=[batches], use=with_gradient, imports=["torch"])
def normalised(x):
    """Each row less its mean, over its standard deviation (with n, not n − 1)."""
    return (x - x.mean(dim=1, keepdim=True)) / x.std(dim=1, keepdim=True, unbiased=False)


def sales(rng):
    days = pd.date_range("2024-01-01", periods=8)
    shops = pd.Categorical(rng.choice(["north", "south", "west"], 8))
    yield {"table": pd.DataFrame({"shop": shops, "price": rng.uniform(1, 9, 8)}, index=days)}


@exercise(points=5, checks=[sales], imports=["pandas"])
def by_shop(table):
    """One row for each shop, indexed by it, with the columns mean_price and sales."""
    prices = table.groupby("shop", observed=True)["price"]
    return pd.DataFrame({"mean_price": prices.mean(), "sales": prices.size()})
