# mypy: allow-untyped-decorators
"""The first layer on a GPU.

Adding up each piece's row would read 90 KB for a position. Instead the views are sorted by king
bucket, and a tile of them meets only that bucket's rows, on the tensor cores. The matrix of inputs
is never stored: a kernel makes each plane of it from the 64 bytes of a view.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

import network_file as shape
from training.features import Features

SQUARES = tl.constexpr(shape.SQUARES)
PLANES = tl.constexpr(shape.PLANES)
WIDTH = tl.constexpr(shape.WIDTH)
PAIRS = tl.constexpr(shape.PAIRS)
ACTIVATION_ONE = tl.constexpr(shape.ACTIVATION_ONE)
PRODUCT_STEP = tl.constexpr(shape.PRODUCT_STEP)
DENSE_ONE = tl.constexpr(shape.DENSE_ONE)

TILE_VIEWS = tl.constexpr(128)
TILE_PAIRS = tl.constexpr(128)
SPREAD_VIEWS = tl.constexpr(8)
# The gradient of two planes and so many neurons stays in registers for a whole run of views.
RUN_VIEWS = tl.constexpr(4096)
STEP_VIEWS = tl.constexpr(64)
RUN_INPUTS = tl.constexpr(2 * shape.SQUARES)
RUN_NEURONS = tl.constexpr(256)
# What the kernels stage of their operands, at most, for each step that is in flight.
STAGE_BYTES = 48 << 10


@triton.jit
def _clipped(sums: tl.tensor, biases: tl.tensor) -> tl.tensor:
    return tl.clamp(sums + tl.load(biases)[None, :], 0.0, ACTIVATION_ONE)


@triton.jit
def _forward(
    planes: tl.tensor,
    king_buckets: tl.tensor,
    order: tl.tensor,
    rows: tl.tensor,
    biases: tl.tensor,
    active: tl.tensor,
    products: tl.tensor,
    count: int,
) -> None:
    """`planes`, `king_buckets` and `active` are sorted; `order` tells where each view belongs."""
    pairs = tl.program_id(0) * TILE_PAIRS + tl.arange(0, TILE_PAIRS)
    start = tl.program_id(1) * TILE_VIEWS
    views = tl.minimum(start + tl.arange(0, TILE_VIEWS), count - 1)
    squares = tl.arange(0, SQUARES)
    tile = tl.load(planes + views[:, None] * SQUARES + squares[None, :]).to(tl.float16)
    first_bucket = tl.load(king_buckets + start).to(tl.int32)
    last_bucket = tl.load(king_buckets + tl.minimum(start + TILE_VIEWS, count) - 1).to(tl.int32)
    left = tl.zeros((TILE_VIEWS, TILE_PAIRS), tl.float32)
    right = tl.zeros((TILE_VIEWS, TILE_PAIRS), tl.float32)
    for plane in range(first_bucket * PLANES, (last_bucket + 1) * PLANES):
        inputs = (tile == tl.cast(plane, tl.float16)).to(tl.float16)
        place = rows + (plane * SQUARES + squares[:, None]) * WIDTH + pairs[None, :]
        left = tl.dot(inputs, tl.load(place), left)
        right = tl.dot(inputs, tl.load(place + PAIRS), right)
    left = _clipped(left, biases + pairs)
    right = _clipped(right, biases + PAIRS + pairs)
    kept = active + views[:, None].to(tl.int64) * WIDTH + pairs[None, :]
    tl.store(kept, left.to(tl.uint8))
    tl.store(kept + PAIRS, right.to(tl.uint8))
    rounded = tl.floor(left * right * (1 / PRODUCT_STEP) + 0.5) * (1 / DENSE_ONE)
    tl.store(products + tl.load(order + views)[:, None] * PAIRS + pairs[None, :], rounded)


@triton.jit
def _through_clip(gradient: tl.tensor, own: tl.tensor, partner: tl.tensor) -> tl.tensor:
    return tl.where((own > 0) & (own < ACTIVATION_ONE), gradient * partner, 0.0)


@triton.jit
def _spread(
    of_products: tl.tensor, order: tl.tensor, active: tl.tensor, of_sums: tl.tensor, count: int
) -> None:
    """From the gradient of the products to that of the accumulators, which is sorted."""
    views = tl.minimum(tl.program_id(0) * SPREAD_VIEWS + tl.arange(0, SPREAD_VIEWS), count - 1)
    pairs = tl.arange(0, PAIRS)[None, :]
    gradient = tl.load(of_products + tl.load(order + views)[:, None] * PAIRS + pairs)
    gradient = gradient.to(tl.float32) * (1 / (PRODUCT_STEP * DENSE_ONE))
    place = views[:, None].to(tl.int64) * WIDTH + pairs
    left = tl.load(active + place).to(tl.float32)
    right = tl.load(active + place + PAIRS).to(tl.float32)
    tl.store(of_sums + place, _through_clip(gradient, left, right))
    tl.store(of_sums + place + PAIRS, _through_clip(gradient, right, left))


@triton.jit
def _backward(
    by_square: tl.tensor,
    king_buckets: tl.tensor,
    starts: tl.tensor,
    of_sums: tl.tensor,
    of_rows: tl.tensor,
    count: int,
) -> None:
    """`by_square` is the sorted planes, transposed; `starts` is where each king bucket begins."""
    neurons = tl.program_id(0) * RUN_NEURONS + tl.arange(0, RUN_NEURONS)[None, :]
    inputs = tl.program_id(1) * RUN_INPUTS + tl.arange(0, RUN_INPUTS)[:, None]
    start = tl.program_id(2) * RUN_VIEWS
    end = tl.minimum(start + RUN_VIEWS, count)
    steps = tl.arange(0, STEP_VIEWS)
    of_run = of_sums + start.to(tl.int64) * WIDTH + neurons
    first_bucket = tl.load(king_buckets + start).to(tl.int32)
    for bucket in range(first_bucket, tl.load(king_buckets + end - 1).to(tl.int32) + 1):
        plane = (inputs // SQUARES + bucket * PLANES).to(tl.uint8)
        total = tl.zeros((RUN_INPUTS, RUN_NEURONS), tl.float32)
        first = tl.maximum(start, tl.load(starts + bucket))
        last = tl.minimum(end, tl.load(starts + bucket + 1))
        for step in range(first // STEP_VIEWS, tl.cdiv(last, STEP_VIEWS)):
            views = step * STEP_VIEWS + steps
            tile = tl.load(
                by_square + inputs % SQUARES * count + views[None, :], views[None, :] < count, 0
            )
            gradient = tl.load(of_run + (views[:, None] - start) * WIDTH, views[:, None] < count, 0)
            total = tl.dot((tile == plane).to(gradient.dtype), gradient, total)
        tl.atomic_add(
            of_rows + (bucket * PLANES * SQUARES + inputs) * WIDTH + neurons, total, sem="relaxed"
        )


def stages(tensor: Tensor) -> int:
    """How many steps of a kernel's loop are in flight: as many as shared memory holds, up to 3."""
    card: Any = torch.cuda.get_device_properties(tensor.device)
    room = card.shared_memory_per_block_optin
    return max(1, min(3, int(room) // (STAGE_BYTES * tensor.element_size() // 2)))


class TiledProducts(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, rows: Tensor, biases: Tensor, features: Features, dtype: torch.dtype
    ) -> Tensor:
        king_buckets, order = features.king_buckets.sort(stable=True)
        planes = features.planes.view(torch.int64).index_select(0, order).view(torch.uint8)
        count = len(order)
        active = planes.new_empty(count, shape.WIDTH)
        products = planes.new_empty(count // 2, shape.WIDTH, dtype=dtype)
        halves = rows.half()  # which holds these whole numbers exactly, as bf16 would not
        _forward[shape.PAIRS // TILE_PAIRS.value, triton.cdiv(count, TILE_VIEWS.value)](
            planes,
            king_buckets,
            order,
            halves,
            biases,
            active,
            products,
            count,
            num_warps=8,
            num_stages=stages(halves),
        )
        context.save_for_backward(planes, king_buckets, order, active)
        return products

    @staticmethod
    def backward(context: Any, of_products: Tensor) -> tuple[Tensor, Tensor, None, None]:
        planes, king_buckets, order, active = context.saved_tensors
        count = len(order)
        of_sums = of_products.new_empty(count, shape.WIDTH)
        _spread[(triton.cdiv(count, SPREAD_VIEWS.value),)](
            of_products.contiguous(), order, active, of_sums, count
        )
        buckets = torch.arange(shape.KING_BUCKETS + 1, dtype=torch.uint8, device=order.device)
        starts = torch.searchsorted(king_buckets, buckets, out_int32=True)
        of_rows = of_products.new_zeros(shape.INPUTS, shape.WIDTH, dtype=torch.float32)
        grid = (
            shape.WIDTH // RUN_NEURONS.value,
            shape.BUCKET_INPUTS // RUN_INPUTS.value,
            triton.cdiv(count, RUN_VIEWS.value),
        )
        _backward[grid](
            planes.T.contiguous(),
            king_buckets,
            starts,
            of_sums,
            of_rows,
            count,
            num_warps=8,
            num_stages=stages(of_sums),
        )
        # Every view has one king of its own, so those rows together have the biases' gradient.
        by_bucket = of_rows.view(shape.KING_BUCKETS, -1, shape.WIDTH)
        of_biases = by_bucket[:, shape.KING_INPUTS : shape.INPUTS_PER_SIDE].sum(dim=(0, 1))
        return of_rows, of_biases, None, None


def tiled_products(rows: Tensor, biases: Tensor, features: Features, dtype: torch.dtype) -> Tensor:
    products: Tensor = TiledProducts.apply(rows, biases, features, dtype)  # type: ignore[no-untyped-call]
    return products
