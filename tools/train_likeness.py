"""Trains the likeness network, which tells whether a wearer's lower face is the enrolled one.

    python tools/train_likeness.py MINUTES OUT.onnx

It needs the `train` extra, and trains on one CPU core. The shipped file is sdk/barefaced/weights/likeness.onnx.
"""

import sys
import time

import cv2
import torch
from torch import nn
from torch.nn import functional as F

from corpus import grid, london
from likeness_pairs import Pairs
from train_wearer import unit

PEOPLE, DIMENSIONS = 32, 32
TAUGHT_SPEAKERS = ("g01", "g02", "g03", "g04")  # The benchmark has the others to itself.


class Likeness(nn.Module):
    """Gives each 4x4 block a unit vector, the weight of its vote, and the cosine at which it votes neither way."""

    def __init__(self):
        super().__init__()
        self.fine = nn.Sequential(unit(4, 16, 2, 4), unit(16, 32, 2, 4))
        self.middle = unit(32, 32)
        self.coarse = nn.Sequential(unit(32, 48, 2, 4), unit(48, 48), unit(48, 48), nn.Conv2d(48, 32, 1))
        self.out = nn.Sequential(unit(32, 48), nn.Conv2d(48, DIMENSIONS + 2, 1))

    def forward(self, x):
        fine = self.fine(x)
        out = self.out(self.middle(fine) + F.interpolate(self.coarse(fine), scale_factor=2.0)).float()
        weight = F.softplus(out[:, -2]) * F.avg_pool2d(x[:, 3:], 4)[:, 0] / 12
        return F.normalize(out[:, :-2], dim=1), weight, 0.6 + 0.1 * out[:, -1]


def log_odds(worn, weight, neutral, enrolled):
    """(worn, enrolled): as `likeness.py` compares them, with each block free to move by one."""
    rows, columns = worn.shape[2:]
    worn, padded = worn.permute(2, 3, 0, 1)[1::2, ::2], F.pad(enrolled, (1, 1, 1, 1)).permute(2, 3, 1, 0)
    near = torch.cat([padded[y : y + rows, x : x + columns][1::2, ::2] for y in range(3) for x in range(3)], 3)
    best = (worn @ near).unflatten(3, (9, -1)).amax(3)
    weight, neutral = (values.permute(1, 2, 0)[1::2, ::2, :, None] for values in (weight, neutral))
    return 4 * (weight * (best - neutral)).sum((0, 1))


def main(minutes, out):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    pairs = Pairs([*london("neutral"), *london("smiling"), *(p for p in grid(4) if p.person in TAUGHT_SPEAKERS)])
    network = Likeness().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    same, began, step, running = torch.eye(PEOPLE, dtype=torch.bool), time.monotonic(), 0, torch.zeros(3)
    while (done := (time.monotonic() - began) / 60 / float(minutes)) < 1:
        step += 1
        pictures = torch.cat([torch.from_numpy(side) for side in pairs(PEOPLE)])
        with torch.autocast("cpu", torch.bfloat16):
            vectors, weight, neutral = network(pictures.contiguous(memory_format=torch.channels_last))
        odds = log_odds(vectors[PEOPLE:], weight[PEOPLE:], neutral[PEOPLE:], vectors[:PEOPLE])
        loss = F.softplus(-odds[same]).mean() + F.softplus(odds[~same]).mean()
        optimiser.zero_grad()
        (loss + 0.5 * F.cross_entropy(odds, torch.arange(PEOPLE))).backward()
        optimiser.param_groups[0]["lr"] = 4e-3 * min(step / 50, 1, 1.3 * (1 - done) + 0.005)
        optimiser.step()
        errors = torch.stack([loss.detach(), (odds[same] < 0).float().mean(), (odds[~same] > 0).float().mean()])
        running += (errors - running) * max(0.01, 1 / step)
        if step % 250 == 0:
            print(step, f"{done:.0%}", "loss {:.3f}, refused {:.3f}, let in {:.3f}".format(*running), flush=True)
    names = {"input_names": ["picture"], "output_names": ["vectors", "weight", "neutral"]}
    torch.onnx.export(network.eval(), (pictures[:1],), out, **names, opset_version=17, dynamo=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
