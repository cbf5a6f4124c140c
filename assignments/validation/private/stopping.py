"""Mistakes in `early_stopping`. Those in `RULE` are recognised inside `honest_score` too."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def _walk(slips: Slips, losses: list[float], patience: int) -> tuple[int, int | None]:
    """The best tree, and the tree at which patience ran out, if it did. Both count from 1."""
    best, waited, previous = int("zero_when_first" not in slips), 0, losses[0]
    record = either(slips, losses[0], record_starts_low=lambda: min(losses[0], 1.0))
    margin = 1e-4 if "small_gains_ignored" in slips else 0
    for tree, loss in enumerate(losses, 1):
        if tree == 1 and "first_tree_waits" not in slips:
            continue
        bar = previous if "compared_with_previous" in slips else record
        if loss < bar - margin or (loss == bar and "ties_improve" in slips):
            best = tree
            record = record if "record_not_updated" in slips else loss
            if "wait_not_reset" not in slips:
                waited = max(waited - 1, 0) if "wait_counts_down" in slips else 0
        elif (loss == bar and "ties_reset" in slips) or (
            loss < previous and "any_drop_resets" in slips
        ):
            waited = 0
        elif loss != bar or "ties_not_counted" not in slips:
            waited += 1
            if waited >= patience:
                return best, tree
        previous = loss
    return best, None


def family(slips: Slips, losses: Array, patience: int) -> Any:
    # Counting rises in a row departs from the rule in three ways at once.
    rises = slips | {"compared_with_previous", "ties_improve", "all_kept_at_end"}
    slips = either(
        slips, slips, rises_counted=lambda: rises, rises_kept=lambda: rises | {"stop_kept"}
    )
    read = either(
        slips,
        losses,
        highest_kept=lambda: -losses,
        first_only=lambda: losses[:1],
        last_loss_skipped=lambda: losses[: max(len(losses) - 1, 1)],
        first_loss_skipped=lambda: np.r_[np.inf, losses[1:]],
    )
    wait = either(
        slips,
        patience,
        patience_long=lambda: patience + 1,
        patience_short=lambda: patience - 1,
        best_tree_waits=lambda: patience - 1,
        no_patience=lambda: 1,
        never_stops=lambda: len(losses),
        patience_fixed_3=lambda: 3,
        patience_fixed_5=lambda: 5,
    )
    best, stop = _walk(slips, read.tolist(), wait)
    if "best_tree_waits" in slips and patience == 1:
        best, stop = 1, 1
    if stop is None:
        trees = either(
            slips,
            best,
            all_kept_at_end=lambda: len(losses),
            patience_removed_at_end=lambda: len(losses) - patience,
            from_zero_at_end=lambda: best - 1,
            nothing_at_end=lambda: None,
        )
    else:
        trees = either(slips, best, stop_kept=lambda: stop, from_zero_at_stop=lambda: best - 1)
    trees = stop or len(losses) if "last_kept" in slips else trees
    return either(
        slips,
        trees,
        from_zero=lambda: trees - 1,
        all_kept=lambda: len(losses),
        patience_added=lambda: trees + patience,
        one_too_many=lambda: trees + 1,
        loss_returned=lambda: losses[trees - 1],
    )


_RECORD = N_("A tree improves when its loss is strictly below the lowest of all earlier losses.")
_TIE = N_("A tie is no improvement: the earlier tree stays the best, and the wait goes on.")
_WAIT = N_("Stop exactly when `patience` trees in a row have not improved, and read no further.")
_BEST = N_("Whether patience or the losses run out first, keep the trees up to the best one.")
_COUNT = N_("The answer is a number of trees: `losses[0]` is the loss with one tree.")
_EVERY = N_("Any tree may be the best, the first and the last included.")
_FIXED = N_("a fixed number stands for patience")
_PREVIOUS = N_("each loss is compared with the one before")
_SHORT = N_("it stops one tree too soon")

RULE = [
    Mistake("never_stops", N_("the lowest loss of all is taken, whatever the patience"), _WAIT),
    Mistake("patience_fixed_3", _FIXED, _WAIT, rare=True),
    Mistake("patience_fixed_5", _FIXED, _WAIT, rare=True),
    Mistake("no_patience", N_("it stops at the first tree that does not improve"), _WAIT),
    Mistake("patience_long", N_("it waits one tree too long"), _WAIT),
    Mistake("patience_short", _SHORT, _WAIT),
    Mistake("wait_not_reset", N_("an improvement does not restart the wait"), _WAIT),
    Mistake("ties_improve", N_("a tie counts as an improvement"), _TIE),
    Mistake("compared_with_previous", _PREVIOUS, _RECORD),
    Mistake("any_drop_resets", N_("any drop restarts the wait, even above the best"), _RECORD),
    Mistake("highest_kept", N_("a higher loss is taken to be better"), _RECORD),
    Mistake("small_gains_ignored", N_("very small improvements are ignored"), _RECORD),
    Mistake("first_tree_waits", N_("the first tree counts as a failure to improve"), _WAIT),
    Mistake("last_kept", N_("every tree that was read is kept, not just the best"), _BEST),
    Mistake("stop_kept", N_("on stopping, the trees after the best are kept"), _BEST),
    Mistake("all_kept_at_end", N_("when the losses run out, every tree is kept"), _BEST),
]

MISTAKES = [
    *RULE,
    Mistake(
        "first_only",
        N_("no tree after the first is ever kept"),
        N_("Check the starting value of your best loss, and the direction of each comparison."),
    ),
    Mistake("all_kept", N_("all the trees are always kept"), _BEST),
    Mistake("patience_added", N_("patience is added to the count"), _BEST),
    Mistake("rises_counted", _PREVIOUS, _RECORD, rare=True),
    Mistake("rises_kept", _PREVIOUS, _RECORD, rare=True),
    Mistake("best_tree_waits", _SHORT, _WAIT, rare=True),
    Mistake("wait_counts_down", N_("an improvement only shortens the wait"), _WAIT, rare=True),
    Mistake("ties_reset", N_("a tie restarts the wait"), _TIE),
    Mistake("ties_not_counted", N_("a tie does not add to the wait"), _TIE),
    Mistake("record_not_updated", N_("each loss is compared with the first"), _RECORD),
    Mistake(
        "record_starts_low",
        N_("large losses never count as improvements"),
        N_("A loss can be of any size: start from the first loss, not from a fixed number."),
    ),
    Mistake("zero_when_first", N_("no tree is kept when the first is the best"), _COUNT),
    Mistake("first_loss_skipped", N_("the first loss is not read"), _EVERY),
    Mistake("last_loss_skipped", N_("the last loss is not read"), _EVERY),
    Mistake(
        "patience_removed_at_end",
        N_("when the losses run out, patience is subtracted all the same"),
        _BEST,
    ),
    Mistake("nothing_at_end", N_("there is no answer when the losses run out"), _BEST),
    Mistake("from_zero_at_stop", N_("on stopping, the count is one too low"), _COUNT),
    Mistake(
        "from_zero_at_end",
        N_("when the losses run out, the count is one too low"),
        _COUNT,
        rare=True,
    ),
    Mistake("one_too_many", N_("the count is one too high"), _COUNT),
    Mistake("loss_returned", N_("the loss is returned in place of the count"), _COUNT),
    Mistake(
        "from_zero",
        N_("trees are counted from 0"),
        N_(
            "XGBoost's `best_iteration` does so. Here the answer is how many trees to keep, which "
            "is one more."
        ),
        convention=True,
    ),
]
