"""Trains the wearer network, which finds a head, its pose, its headset and the headset's shadow.

    python tools/train_wearer.py SAMPLES_FOLDER MINUTES [CHECKPOINT_TO_CONTINUE]

SAMPLES_FOLDER comes from wearer_samples.py. It needs the `train` extra, and trains on one CPU core. Copy the
wearer.onnx that it leaves in that folder to sdk/barefaced/weights.
"""

import copy
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional as F

from wearer_batches import SIZE, Batches

BATCH, STRIDE = 32, 8
# Where the pose is judged, in head space: eye corners, nose, mouth, ears and hairline.
PROBES = torch.tensor(
    [[45, 0, -3], [-45, 0, -3], [0, -29, 40], [0, -67, 22], [72, -20, -67], [-72, -20, -67], [0, 70, 0.0]]
)
FRONTAL = torch.tensor([[1.0, 0, 0], [0, -1, 0]]) * SIZE / 340


def unit(before, after, stride=1, size=3):
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Stage(nn.Module):
    def __init__(self, before, after, depth):
        super().__init__()
        self.down, self.rest = unit(before, after, 2), nn.Sequential(*(unit(after, after) for _ in range(depth)))

    def forward(self, x):
        x = self.down(x)
        return x + self.rest(x)


class Rise(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.narrow, self.mix = nn.Conv2d(before, after, 1), unit(after, after)

    def forward(self, coarse, fine):
        return self.mix(fine + F.interpolate(self.narrow(coarse), scale_factor=2.0))


class Wearer(nn.Module):
    """Takes BGR from 0 to 255, of any size that 32 divides.

    `maps` is headset, person, light and held, as logits, with each 2x2 block of pixels folded into channels. `cells`
    is, for each 8x8 block: the logits of a bare and a worn head, the log of the expected error in pixels, and an
    affine camera.
    """

    def __init__(self):
        super().__init__()
        self.stem = unit(3, 16, 2, 4)
        self.down = nn.ModuleList([Stage(16, 32, 1), Stage(32, 48, 2), Stage(48, 80, 2), Stage(80, 112, 2)])
        self.up = nn.ModuleList([Rise(112, 80), Rise(80, 48), Rise(48, 32)])
        self.narrow, self.maps = nn.Conv2d(32, 16, 1), nn.Conv2d(16, 16, 3, padding=1)
        self.neck, self.cells = unit(48, 64), nn.Conv2d(64, 11, 1)
        self.cells.weight.data *= 0.1
        self.cells.bias.data = torch.tensor([-3.0, -3] + [0] * 9)

    def forward(self, x):
        levels = [self.stem(x * (1 / 64) - 1.7)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        eighth = self.up[1](self.up[0](levels[4], levels[3]), levels[2])
        quarter = self.narrow(self.up[2](eighth, levels[1]))
        maps = self.maps(F.relu(levels[0] + F.interpolate(quarter, scale_factor=2.0)))
        neck = self.neck(eighth)
        with torch.autocast("cpu", enabled=False):
            return maps, self.cells(neck.float())


def losses(maps, cells, truth, camera, kinds):
    truth = F.pixel_unshuffle(truth.permute(0, 3, 1, 2), 2).float() / 255
    maps = maps.float()
    cover = F.binary_cross_entropy_with_logits(maps[:, :8], truth[:, :8], reduction="none").mean((0, 2, 3))
    shadow = ((torch.sigmoid(maps[:, 8:12]) * 1.05 - truth[:, 8:12]).abs() * truth[:, 4:8]).mean()

    steps = torch.arange(SIZE // STRIDE) * STRIDE + (STRIDE - 1) / 2
    centres = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    near = torch.exp(-((centres - camera[:, None, None, :, 3]) ** 2).sum(-1) / (2 * 9**2))
    heat = F.binary_cross_entropy_with_logits(cells[:, :2], near[:, None] * kinds[..., None, None])

    cells = cells.permute(0, 2, 3, 1)
    linear = FRONTAL + 0.15 * cells[..., 3:9].unflatten(-1, (2, 3))
    guess = linear @ PROBES.T + (centres + STRIDE * cells[..., 9:])[..., None]
    miss = guess - (camera[..., :3] @ PROBES.T + camera[..., 3:])[:, None, None]
    weight = near / (near.sum((1, 2), keepdim=True) + 0.5) * (kinds @ torch.tensor([0.4, 1]))[:, None, None]
    each = ((miss**2).sum(-2) + 0.01).sqrt().mean(-1)
    share = near / (near.sum((1, 2), keepdim=True) + 1e-6)
    pooled = (((miss * share[..., None, None]).sum((1, 2)) ** 2).sum(-2) + 0.01).sqrt().mean(-1)
    doubt = cells[..., 2] + pooled.detach()[:, None, None] * torch.exp(-cells[..., 2])
    return {
        "headset": 12 * cover[:4].mean(),
        "person": 5 * cover[4:].mean(),
        "held": 8 * F.binary_cross_entropy_with_logits(maps[:, 12:], truth[:, 12:]),
        "shadow": 25 * shadow,
        "heat": 12 * heat,
        "cells": 0.12 * (each * weight).sum((1, 2)).mean(),
        "pooled": 0.25 * (pooled * weight.sum((1, 2))).mean(),
        "doubt": 0.05 * (doubt * weight).sum((1, 2)).mean(),
    }


def export(network, path):
    """ONNX, with the weights stored at half precision and widened on loading."""
    sizes = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("picture", "maps", "cells")}
    torch.onnx.export(
        copy.deepcopy(network).eval(),
        (torch.zeros(1, 3, SIZE, SIZE),),
        path,
        input_names=["picture"],
        output_names=["maps", "cells"],
        dynamic_axes=sizes,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    for weights in model.graph.initializer:
        name, values = weights.name, onnx.numpy_helper.to_array(weights)
        if values.size > 1000:
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


def main(folder, minutes, start=None):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    batches, network = Batches(folder, seed=int(start is not None)), Wearer().to(memory_format=torch.channels_last)
    if start:
        network.load_state_dict({name: torch.from_numpy(value) for name, value in np.load(start).items()})
    # Muon takes matrices only, so it is given a flat view of each inner kernel.
    kernels = [p for p in network.parameters() if p.ndim == 4 and min(p.shape[:2]) >= 16]
    views = [p.data.permute(0, 2, 3, 1).flatten(1) for p in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = [
        torch.optim.Muon(views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw", ns_steps=4),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    ]
    began, step, running = time.monotonic(), 0, {}
    while (done := (time.monotonic() - began) / 60 / float(minutes)) < 1:
        step += 1
        pictures, *truth = map(torch.from_numpy, batches(BATCH))
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(pictures.permute(0, 3, 1, 2).float())
        parts = losses(*outputs, *truth)
        network.zero_grad()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for view, kernel in zip(views, kernels, strict=True):
            view.grad = kernel.grad.permute(0, 2, 3, 1).flatten(1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = (1.5e-3 if start else 3e-3) * min(step / 100, 1, 1.3 * (1 - done) + 0.005)
            optimiser.step()
        running = {name: 0.98 * running.get(name, part.item()) + 0.02 * part.item() for name, part in parts.items()}
        if step % 250 == 0:
            print(step, f"{done:.0%}", *(f"{name} {value:.3f}" for name, value in running.items()), flush=True)
            np.savez(Path(folder, "checkpoint.npz"), **{k: v.numpy() for k, v in network.state_dict().items()})
    export(network, Path(folder, "wearer.onnx"))


if __name__ == "__main__":
    main(*sys.argv[1:])
