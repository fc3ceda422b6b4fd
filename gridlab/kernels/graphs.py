"""Searches in a graph that is given as a list of pairs."""

import numpy as np

from gridlab.kernels.compiler import as_input, helper, kernel
from gridlab.kernels.threads import in_chunks


def adjacency(edges: np.ndarray, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Node i's neighbours are `neighbours[starts[i]:starts[i + 1]]`."""
    starts = np.zeros(nodes + 1, np.int64)
    np.cumsum(np.bincount(edges.ravel(), minlength=nodes), out=starts[1:])
    return starts, edges[:, ::-1].ravel()[np.argsort(edges.ravel(), kind="stable")].astype(np.int64)


def connected_parts(edges: np.ndarray, nodes: int) -> np.ndarray:
    """Each node's part, numbered in the order of their first nodes."""
    return _label_parts(as_input(edges, np.int64), np.arange(nodes))


@kernel
def _label_parts(edges: np.ndarray, root: np.ndarray) -> np.ndarray:
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        while root[a] != a:
            root[a] = root[root[a]]
            a = root[a]
        while root[b] != b:
            root[b] = root[root[b]]
            b = root[b]
        root[max(a, b)] = min(a, b)
    # A node's root comes before it, and so has its number already.
    parts = 0
    for node in range(len(root)):
        if root[node] == node:
            root[node] = parts
            parts += 1
        else:
            root[node] = root[root[node]]
    return root


def path_lengths(edges: np.ndarray, nodes: int, pairs: np.ndarray) -> np.ndarray:
    """The steps between each pair, or `nodes` (more than any path) where there is no way.

    Pairs that follow each other and share their first node share one search.
    """
    graph, parts = adjacency(edges, nodes), connected_parts(edges, nodes)
    joined = parts[pairs[:, 0]] == parts[pairs[:, 1]]
    asked = as_input(pairs[joined], np.int64)
    steps = np.empty(len(asked), np.int64)
    in_chunks(lambda a, b: _search_pairs(*graph, asked[a:b], steps[a:b]), len(asked), 2048)
    lengths = np.full(len(pairs), nodes)
    lengths[joined] = steps
    return lengths


@helper
def _visit(
    starts: np.ndarray,
    neighbours: np.ndarray,
    steps: np.ndarray,
    queue: np.ndarray,
    head: int,
    tail: int,
) -> int:
    """Queue the unseen neighbours of `queue[head]`, and return the queue's new length."""
    node = queue[head]
    for k in range(starts[node], starts[node + 1]):
        if steps[neighbours[k]] < 0:
            steps[neighbours[k]] = steps[node] + 1
            queue[tail] = neighbours[k]
            tail += 1
    return tail


@kernel
def _search_pairs(
    starts: np.ndarray, neighbours: np.ndarray, pairs: np.ndarray, lengths: np.ndarray
) -> None:
    """From both ends, a ring at a time: where links are sparse, one end alone meets most nodes."""
    nodes = len(starts) - 1
    steps, queues = np.empty((2, nodes), np.int64), np.empty((2, nodes), np.int64)
    rings = np.empty((2, 2), np.int64)  # where each end's outermost ring starts and stops
    for end in range(2):
        rings[end, 1] = 0
        for node in range(nodes):
            steps[end, node] = -1
    for k in range(len(pairs)):
        for end in range(2):
            if k == 0 or end == 1 or pairs[k, 0] != queues[0, 0]:
                for seen in range(rings[end, 1]):
                    steps[end, queues[end, seen]] = -1
                queues[end, 0], steps[end, pairs[k, end]] = pairs[k, end], 0
                rings[end, 0], rings[end, 1] = 0, 1
        lengths[k] = steps[0, pairs[k, 1]]
        while lengths[k] < 0:
            end = 0 if rings[0, 1] - rings[0, 0] <= rings[1, 1] - rings[1, 0] else 1
            own, queue, tail = steps[end], queues[end], rings[end, 1]
            for head in range(rings[end, 0], rings[end, 1]):
                tail = _visit(starts, neighbours, own, queue, head, tail)
            rings[end, 0], rings[end, 1] = rings[end, 1], tail
            for new in range(rings[end, 0], tail):
                if steps[1 - end, queue[new]] >= 0:
                    lengths[k] = own[queue[new]] + steps[1 - end, queue[new]]


def within_steps(
    edges: np.ndarray, nodes: int, reach: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each node of a square grid, those within `reach` steps, nearest first.

    Returns where each node's list starts, the lists' members, and their steps.
    """
    room = nodes * min(nodes, 2 * reach * (reach + 1) + 1)
    lists, members, steps = (np.zeros(size, np.int64) for size in (nodes + 1, room, room))
    _list_within(*adjacency(edges, nodes), reach, np.full(nodes, -1), lists, members, steps)
    return lists, members, steps


@kernel
def _list_within(
    starts: np.ndarray,
    neighbours: np.ndarray,
    reach: int,
    seen: np.ndarray,
    lists: np.ndarray,
    members: np.ndarray,
    steps: np.ndarray,
) -> None:
    for node in range(len(seen)):
        head = lists[node]
        members[head], seen[node], tail = node, 0, head + 1
        while head < tail and seen[members[head]] < reach:
            tail = _visit(starts, neighbours, seen, members, head, tail)
            head += 1
        for k in range(lists[node], tail):
            steps[k], seen[members[k]] = seen[members[k]], -1
        lists[node + 1] = tail
