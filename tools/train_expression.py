"""Trains the default expression model: one network that is given the person's neutral, and one that guesses it.

    python tools/train_expression.py FOLDER [--one-rig OUT]

FOLDER is what tools/expression_samples.py made. Renders have true weights. Real photographs and speech have labels
only for what is surely absent from them, and MediaPipe's scores as a teacher for the few channels that it reads well.
`--one-rig` leaves MakeHuman out, and writes to OUT the twin with which the benchmark measures an unseen rig.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from torch import nn

from barefaced.face.head import WEIGHTS, head_prior
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import BLENDSHAPES
from expression_samples import left_out

STEPS, BATCH, REAL_SHARE, POSED_SHARE = 12000, 256, 0.2, 0.05
POOL, CHANGES, NOISE = 1500, 128, 0.12
STEADINESS = 0.2
"""The price of reading one expression differently from two sides."""
PRIOR = head_prior()
MEAN = torch.tensor(PRIOR.reading[:, :2].ravel())
TWIN_POINT = linear_sum_assignment(cdist(PRIOR.reading, PRIOR.reading * [-1, 1, 1], "sqeuclidean"))[1]
TWIN_SHAPE = [
    BLENDSHAPES.index(n.replace("Left", "?").replace("Right", "Left").replace("?", "Right")) for n in BLENDSHAPES
]
UPPER_FACE = torch.tensor(np.clip((PRIOR.reading[:, 1] + 45) / 20, 0, 1).repeat(2))


def channels(*stems):
    return np.array([name.startswith(stems) for name in BLENDSHAPES])


def without_pose():
    """Takes out what a pose would absorb, so that it does not matter which face the pose was fitted to."""
    points, trust = PRIOR.reading, PRIOR.rigidity.repeat(2)
    rigid = np.concatenate([np.cross(np.eye(3)[:, None], points), np.eye(3)[:2, None] + 0 * points, points[None]])
    rigid = rigid[..., :2].reshape(6, -1)
    return torch.tensor(
        np.eye(2 * LANDMARKS) - np.linalg.solve(rigid * trust @ rigid.T, rigid * trust).T @ rigid
    ).float()


def real_labels(rows, rest):
    """Weights, and how far each is known, for the rows of one person."""
    base = rows["scores"][rest].mean(0)
    taught = ((rows["scores"] - base) / (1 - base)).clip(0, 1)
    weights, known = np.zeros_like(taught), np.ones_like(taught)
    smiling, talking = (rows["kind"][:, None] == kind for kind in ("smiling", "talking"))
    smile = taught[:, channels("MouthSmile")].mean(1, keepdims=True)
    weights += smiling * smile * (channels("MouthSmile") * 0.9 + channels("CheekSquint") * 0.7 * smile)
    weights += (smiling | talking) * taught * channels("JawOpen")
    weights += talking * taught * channels("MouthSmile", "MouthPucker", "BrowOuterUp", "BrowInnerUp")
    known[smiling & channels("EyeSquint", "MouthUpperUp", "MouthLowerDown", "MouthDimple")] = 0.03
    known[talking & channels("Mouth", "Jaw", "Eye", "Brow")] = 0.3
    known[
        talking & channels("EyeBlink", "MouthLowerDown", "MouthUpperUp", "MouthRoll", "MouthFunnel", "MouthPress")
    ] = 0
    return weights, known


class Samples:
    """Faces, each with the rows of its sitting that can stand for its neutral."""

    def __init__(self, folder, *tables):
        parts = [dict(np.load(folder / f"{table}.npz")) for table in tables]
        rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rows["sitting"] = np.char.add(
            rows["sitting"], np.repeat([f"/{t}" for t in tables], [len(p["shape"]) for p in parts])
        )
        people = np.char.partition(rows["sitting"], "/")[:, 0]
        kept = (rows["presence"] > 0.5) & ~np.array([left_out(person) for person in people])
        rows = {name: values[kept] for name, values in rows.items()}
        count, real = kept.sum(), "kind" in rows
        weights, known = rows.get("weights", np.zeros((count, 52), "f4")), np.ones((count, 52), "f4")
        neutrals, rng = np.zeros((count, 6), int), np.random.default_rng(0)
        pairs = []
        groups = np.unique(np.char.add(rows["sitting"], rows["generation"].astype(str)), return_inverse=True)[1]
        for group in range(groups.max() + 1):
            own = np.flatnonzero(groups == group)
            if not real:
                rest = ~weights[own].any(1)
                rest = np.r_[np.flatnonzero(rest), np.flatnonzero(rows["calm"][own])]
            elif rows["kind"][own[0]] == "talking":
                rest = np.argsort(rows["shape"][own, 13, 1] - rows["shape"][own, 14, 1])[:15]
            else:
                rest = np.flatnonzero(rows["kind"][own] == "neutral")
            if real:
                weights[own], known[own] = real_labels({name: rows[name][own] for name in ("scores", "kind")}, rest)
            else:
                pairs.append(np.c_[own[:-1], own[1:]][(weights[own[:-1]] == weights[own[1:]]).all(1)])
            neutrals[own] = own[rng.choice(rest, (len(own), 6))]
        self.shapes = torch.tensor(rows["shape"][..., :2].reshape(count, -1)) - MEAN
        self.angles, self.neutrals = torch.tensor(rows["angles"][:, :2]), torch.tensor(neutrals)
        self.weights, self.known = torch.tensor(weights), torch.tensor(known)
        self.pairs = None if real else torch.tensor(np.concatenate(pairs))

    def draw_pairs(self, count):
        """One expression from two sides: the first halves of all the pairs, then the second."""
        rows = self.pairs[torch.randint(len(self.pairs), (count,))]
        neutral = self.shapes[self.neutrals[rows[:, 0], 0]].repeat(2, 1)
        return self.shapes[rows.T.flatten()] - neutral, neutral, self.angles[rows.T.flatten()]

    def draw(self, count):
        rows = torch.randint(len(self.shapes), (count,))
        first, second = (self.shapes[self.neutrals[rows, torch.randint(6, (count,))]] for _ in range(2))
        neutral = torch.lerp(first, second, torch.rand(count, 1))
        return self.shapes[rows], neutral, self.angles[rows], self.weights[rows], self.known[rows]


class Batches:
    def __init__(self, folder, tables):
        self.rendered, self.real = Samples(folder, *tables), Samples(folder, "real")
        self.expression = torch.tensor(PRIOR.expression[:, :LANDMARKS, :2].reshape(len(BLENDSHAPES), -1))
        self.identity = torch.tensor(PRIOR.identity[:, :LANDMARKS, :2].reshape(len(PRIOR.identity), -1))

    def _mixed_real(self, count):
        """There are few real smiles, so half are blended with another person's smile or speech, and all are scaled."""
        shape, neutral, angles, weights, known = self.real.draw(count)
        own, other = 0.7 + 0.6 * torch.rand(count, 1), torch.rand(count, 1) * (torch.rand(count, 1) < 0.5)
        change, weights = (own * values + other * values.roll(1, 0) for values in (shape - neutral, weights))
        known = torch.where(other > 0, torch.minimum(known, known.roll(1, 0)), known)
        return neutral + change, neutral, angles, weights.clamp(max=1.2), known

    def draw(self, count):
        """Changes from the neutral, neutrals less the mean face, angles, weights, and how far each is known."""
        real = int(count * REAL_SHARE)
        parts = zip(self.rendered.draw(count - real), self._mixed_real(real), strict=True)
        shape, neutral, angles, weights, known = map(torch.cat, parts)
        change, posed = shape - neutral, int(count * POSED_SHARE)
        # Under a headset, tracking moves the hidden landmarks by the head model's shapes, not as the network would.
        change[:posed] = weights[:posed] @ self.expression
        # Real faces move more freely than a rig: the halves come apart, and every face is a little someone else's.
        other = torch.randperm(count)
        swapped = (torch.rand(count, 1) < 0.25).float()
        upper = swapped * torch.tensor(channels("Eye", "Brow"))
        change = torch.lerp(change, change[other], swapped * UPPER_FACE)
        weights, known = torch.lerp(weights, weights[other], upper), torch.lerp(known, known[other], upper)
        known = known * (1 - swapped * torch.tensor(channels("CheekSquint", "NoseSneer")))
        neutral = neutral + 0.45 * torch.randn(count, len(self.identity)) @ self.identity
        for faces in (change, neutral):
            faces[::2] = (faces[::2].reshape(-1, LANDMARKS, 2)[:, TWIN_POINT] * torch.tensor([-1, 1])).flatten(1)
        angles[::2, 0] *= -1
        weights[::2], known[::2] = weights[::2, TWIN_SHAPE], known[::2, TWIN_SHAPE]
        return change, neutral, angles, weights, known


def components(values, count, whitening):
    """The leading principal axes, scaled part of the way to unit variance."""
    steady = without_pose()
    values = values @ steady
    variance, axes = (part.flip(-1)[..., :count] for part in torch.linalg.eigh(values.T @ values / len(values)))
    scale = variance ** (-whitening / 2)
    return steady @ axes * scale / (variance * scale**2).mean().sqrt()


def perceptron(inputs, width, outputs):
    return nn.Sequential(
        nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, outputs)
    )


class ExpressionNetwork(nn.Module):
    def __init__(self, change, neutral):
        super().__init__()
        self.changes, self.faces = components(change, CHANGES, 0.7), components(neutral, 12, 0.7)
        self.layers = perceptron(CHANGES + 12 + 2, 256, 52)

    def inputs(self, change, neutral, angles):
        return torch.cat([change @ self.changes, neutral @ self.faces, 3 * angles], 1)

    def arrays(self):
        last = self.layers[-1]
        last.weight.data[channels("EyeLook", "Tongue")] = last.bias.data[channels("EyeLook", "Tongue")] = 0
        return {"changes": self.changes, "faces": self.faces}

    def examples(self, batches):
        change, neutral, angles, weights, known = batches.draw(BATCH)
        # A neutral is never exact: it holds a trace of some expression, and of the wrong face.
        slip = (0.07 * change.roll(1, 0) + 0.06 * (neutral - neutral.roll(1, 0))) * torch.randn(BATCH, 1)
        pairs = self.inputs(*batches.rendered.draw_pairs(32))
        return torch.cat([self.inputs(change - slip, neutral + slip, angles), pairs]), weights, known

    def loss(self, inputs, weights, known):
        inputs = inputs.clone()
        inputs[:BATCH] += NOISE * torch.randn(BATCH, inputs.shape[1])
        read, one_side, other_side = self.layers(inputs).split([BATCH, 32, 32])
        return error(read, weights, known) + STEADINESS * (one_side.relu() - other_side.relu()).square().mean()


class NeutralNetwork(nn.Module):
    def __init__(self, change, neutral):
        super().__init__()
        self.faces = components(change + neutral, 80, 0.7)
        self.moves = torch.linalg.eigh(change.T @ change)[1][:, -32:] * 10
        self.layers = perceptron(80 + 2, 160, 52 + 32)

    def inputs(self, shape, angles):
        return torch.cat([shape @ self.faces, 3 * angles], 1)

    def arrays(self):
        return {"faces": self.faces, "moves": self.moves.T}

    def examples(self, batches):
        change, neutral, angles, weights, known = batches.draw(BATCH)
        return self.inputs(change + neutral, angles), weights, known, change @ self.moves / 100

    def loss(self, inputs, weights, known, true_moves):
        read, moves = self.layers(inputs + 0.15 * torch.randn_like(inputs)).split([52, 32], 1)
        return error(read, weights, known) + 0.05 * nn.functional.smooth_l1_loss(moves, true_moves, beta=0.3)


def error(read, weights, known):
    """Reading below 0 where a shape is absent costs nothing, so that a face at rest reads exactly 0."""
    miss = torch.where(weights > 0, read - weights, read.relu())
    return (known * nn.functional.smooth_l1_loss(miss, torch.zeros_like(miss), reduction="none", beta=0.25)).mean()


def train(network, batches, steps):
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    pool = [network.examples(batches) for _ in range(POOL)]  # Drawing a batch costs more than learning from it.
    for step in range(steps):
        loss = network.loss(*pool[torch.randint(POOL, ())])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 2000 == 0:
            print(type(network).__name__, step, f"{loss.item():.4f}", flush=True)
    return network.eval()


def export(network, path):
    arrays = network.arrays()
    for index, layer in enumerate(network.layers[::2]):
        arrays |= {f"matrix{index}": layer.weight.T, f"bias{index}": layer.bias}
    np.savez_compressed(path, version=1, **{name: values.detach().half().numpy() for name, values in arrays.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--one-rig", type=Path, metavar="OUT")
    arguments = parser.parse_args()
    out = arguments.one_rig or WEIGHTS
    out.mkdir(exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    batches = Batches(arguments.folder, ["training", "pairs", *([] if arguments.one_rig else ["second_rig"])])
    sample = batches.draw(12000)[:2]
    export(train(ExpressionNetwork(*sample), batches, STEPS), out / "expression.npz")
    if not arguments.one_rig:
        export(train(NeutralNetwork(*sample), batches, STEPS // 3), out / "neutral.npz")


if __name__ == "__main__":
    main()
