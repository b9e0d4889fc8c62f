"""The three jobs as a user of PyTorch would write them, and the ceilings of its GPU."""

from collections.abc import Callable

import torch
from bench import median_seconds

GPU = "cuda"


def describe() -> str:
    return f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"


def gpu_seconds(work: Callable[[], object]) -> float:
    """It leaves the GPU's memory free for Shoal."""
    seconds = median_seconds(lambda: (work(), torch.cuda.synchronize()), runs=3)
    torch.cuda.empty_cache()
    return seconds


def gemm_flops(dtype: str) -> float:
    """Without TF32, which PyTorch leaves off. In float64, cuBLAS uses the matrix units."""
    matrix = torch.rand(6144, 6144, device=GPU, dtype=getattr(torch, dtype))
    return 2 * 6144**3 / gpu_seconds(lambda: matrix @ matrix)


def bus_bytes() -> float:
    """A second, from pinned memory."""
    host = torch.ones(1 << 28, dtype=torch.uint8, pin_memory=True)
    return (1 << 28) / min(gpu_seconds(lambda: host.to(GPU, non_blocking=True)) for _ in range(5))


def nearest(rows: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    return torch.addmm(centres.square().sum(1), rows, centres.T, alpha=-2).argmin(1)


def stream_rows(dims: int, centres: int, buffer: int, pinned: bool) -> float:
    """Rows a second, searched and added to sums in double."""
    shape = (max(4, min(200, 2**26 // dims // buffer)), buffer)
    sums = torch.rand(centres, dims, device=GPU, dtype=torch.float64)
    squares = sums * sums
    counts = torch.ones(centres, device=GPU, dtype=torch.float64)
    ones = torch.ones(buffer, device=GPU, dtype=torch.float64)
    # Even clusters suit its atomic adds.
    buffers = sums.float()[torch.randint(centres, shape, device=GPU)]
    buffers += 0.01 * torch.rand_like(buffers)
    if pinned:
        buffers = torch.empty(buffers.shape, pin_memory=True).copy_(buffers)

    def work() -> None:
        for given in buffers:
            rows = given.to(GPU, non_blocking=True)
            owner = nearest(rows, (sums / counts[:, None]).float())
            exact = rows.double()
            sums.index_add_(0, owner, exact)
            squares.index_add_(0, owner, exact.square())
            counts.index_add_(0, owner, ones)

    return shape[0] * buffer / gpu_seconds(work)


def peaks_seconds(count: int, dims: int) -> float:
    """Only the densities and the nearest denser points, in float, with d_c given."""
    points = torch.rand(count, dims, device=GPU)
    weights = torch.ones(count, device=GPU)
    cutoff = 0.3 * dims**0.5
    blocks = [slice(first, first + 8192) for first in range(0, count, 8192)]

    def work() -> None:
        density = torch.empty_like(weights)
        for block in blocks:
            scaled = torch.cdist(points[block], points).div_(cutoff)
            density[block] = scaled.square_().neg_().exp_() @ weights
        for block in blocks:
            sparser = density <= density[block, None]
            torch.cdist(points[block], points).masked_fill_(sparser, torch.inf).min(dim=1)

    return gpu_seconds(work)


def clever_neighbours(count: int, dims: int, regions: int) -> float:
    """Neighbours a second. Each assigns every object, and rewards its regions' variance."""
    neighbours = 30
    objects = torch.rand(count, dims, device=GPU)
    values = torch.rand(count, 1, device=GPU, dtype=torch.float64)
    powers = values ** torch.arange(3, device=GPU)
    solutions = objects[torch.randint(count, (neighbours, regions), device=GPU)]

    def work() -> None:
        for representatives in solutions:
            sums = powers.new_zeros(regions, 3)
            sums.index_add_(0, nearest(objects, representatives), powers)
            size, means = sums[:, 0], sums / sums[:, :1]
            ratio = 12 * (means[:, 2] - means[:, 1] ** 2)
            torch.nansum(torch.relu(ratio - 1.2) ** 2 * size**1.4)

    return neighbours / gpu_seconds(work)
