r"""# Scaled dot-product attention

Compute $\mathrm{softmax}(QK^T/\sqrt{d})V$ in PyTorch.
"""

import torch

from grader.author import exercise


def plain(rng):
    """No mask"""
    q, k, v = torch.randn(2, 3, 4), torch.randn(2, 5, 4), torch.randn(2, 5, 6)
    yield {"q": q, "k": k, "v": v, "causal": False}


def masked(rng):
    """A causal mask"""
    q, k, v = torch.randn(2, 3, 4), torch.randn(2, 3, 4), torch.randn(2, 3, 6)
    yield {"q": q, "k": k, "v": v, "causal": True}


def backward(attention, q, k, v, causal):
    output = attention(q.requires_grad_(), k.requires_grad_(), v.requires_grad_(), causal)
    output.square().sum().backward()
    return output, q.grad, k.grad, v.grad


@exercise(points=10, checks=[plain, masked], use=backward, imports=["torch"])
def attention(q, k, v, causal):
    """Return softmax(q kᵀ / √d) v, with the softmax over the keys.

    q is (batch, n, d), k is (batch, m, d) and v is (batch, m, e). If causal, n equals m and query i
    sees only the keys 0 to i. Gradients must flow to q, k and v.
    """
    scores = q @ k.transpose(1, 2) / q.shape[-1] ** 0.5
    if causal:
        future = torch.ones(scores.shape[1:], dtype=torch.bool).triu(1)
        scores = scores.masked_fill(future, float("-inf"))
    return torch.softmax(scores, dim=-1) @ v
