"""# Summarising orders

Group a table of orders by shop.
"""

import pandas as pd

from grader.author import exercise


def table(rng, shops, prices):
    customers, quantities = rng.integers(1, 5, len(shops)), rng.integers(1, 3, len(shops))
    columns = {"shop": shops, "customer": customers, "price": prices, "quantity": quantities}
    return {"orders": pd.DataFrame(columns)}


def complete(rng):
    """Complete orders"""
    yield table(rng, rng.choice(list("ABC"), 9), rng.uniform(1, 20, 9).round(2))


def missing(rng):
    """Missing prices"""
    yield table(rng, rng.choice(list("ABC"), 9), rng.choice([2.5, 4.0, 9.9, float("nan")], 9))


def ties(rng):
    """Equal revenues"""
    yield table(rng, rng.permutation(list("ABCD")), 2.0)


@exercise(points=10, checks=[complete, missing, ties], imports=["pandas"])
def shop_summary(orders):
    """Summarise orders, whose columns are shop, customer, price and quantity.

    Drop the rows without a price. Return a DataFrame with a row for each remaining shop, and the
    columns shop, revenue (the sum of price times quantity), customers (how many distinct ones) and
    median_price. Sort by revenue, largest first, then by shop. The index is 0, 1, 2, ...
    """
    rows = orders.dropna(subset=["price"])
    rows = rows.assign(revenue=rows["price"] * rows["quantity"])
    summary = rows.groupby("shop", as_index=False).agg(
        revenue=("revenue", "sum"),
        customers=("customer", "nunique"),
        median_price=("price", "median"),
    )
    return summary.sort_values(["revenue", "shop"], ascending=[False, True]).reset_index(drop=True)
