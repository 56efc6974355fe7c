"""How alike two drugs are, from 0 to 1, in structure, in targets or in a numeric profile."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from scipy import sparse

FINGERPRINT_BITS = 2048
FINGERPRINT_RADIUS = 2
# The largest marketed peptides and oligonucleotides take about 1,500 characters.
MAX_SMILES_LENGTH = 5_000


class Similarity(Protocol):
    @property
    def has_data(self) -> np.ndarray: ...

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The similarity of each pair, which is 0 where either drug has no data."""


@dataclass(frozen=True)
class Tanimoto:
    """Shared members over all members; for sets of targets this is the Jaccard index."""

    members: sparse.csr_array

    @classmethod
    def of_pairs(cls, pairs: pl.DataFrame, n_drugs: int) -> "Tanimoto":
        """From rows of `drug` (its number) and `value`."""
        pairs = pairs.select("drug", pl.col("value").rank("dense") - 1).unique()
        drugs, values = pairs["drug"].to_numpy(), pairs["value"].to_numpy()
        shape = (n_drugs, int(values.max(initial=0)) + 1)
        return cls(sparse.csr_array((np.ones(len(drugs), np.float32), (drugs, values)), shape))

    @property
    def has_data(self) -> np.ndarray:
        return np.diff(self.members.indptr) > 0

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        sizes = np.diff(self.members.indptr).astype(np.float32)
        shared = (self.members[rows] @ self.members[columns].T).toarray()
        return shared / np.maximum(sizes[rows, None] + sizes[columns] - shared, 1)


@dataclass(frozen=True)
class Cosine:
    """The cosine of standardised columns, so that units do not matter. It is cut off at 0."""

    directions: np.ndarray

    @classmethod
    def of_values(cls, drugs: np.ndarray, values: np.ndarray, n_drugs: int) -> "Cosine":
        """A missing value is taken to be its column's mean."""
        values = np.ma.masked_invalid(values)
        standard = ((values - values.mean(axis=0)) / values.std(axis=0)).filled(0)
        lengths = np.linalg.norm(standard, axis=1, keepdims=True)
        directions = np.zeros((n_drugs, values.shape[1]), np.float32)
        directions[drugs] = standard / np.maximum(lengths, 1e-12)
        return cls(directions)

    @property
    def has_data(self) -> np.ndarray:
        return np.count_nonzero(self.directions, axis=1) > 0

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.clip(self.directions[rows] @ self.directions[columns].T, 0, 1)


def profile_similarity(drugs: np.ndarray, values: np.ndarray, n_drugs: int) -> Similarity:
    """A profile of only 0 and 1 is a fingerprint, in which shared zeros mean nothing."""
    if np.isin(values[~np.isnan(values)], (0, 1)).all():
        rows, columns = np.nonzero(values == 1)
        return Tanimoto.of_pairs(pl.DataFrame({"drug": drugs[rows], "value": columns}), n_drugs)
    return Cosine.of_values(drugs, values, n_drugs)


def chemical_similarity(structures: pl.DataFrame, n_drugs: int) -> Tanimoto:
    """Morgan fingerprints of each drug's first readable SMILES, without its counter-ions."""
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(
        radius=FINGERPRINT_RADIUS, fpSize=FINGERPRINT_BITS
    )
    bits: dict[int, list[int]] = {}
    with rdBase.BlockLogs():
        for drug, smiles in structures.select("drug", "value").iter_rows():
            if drug in bits or len(smiles) > MAX_SMILES_LENGTH:
                continue
            molecule = Chem.MolFromSmiles(smiles)
            if molecule is not None and "." in smiles:
                parts = Chem.GetMolFrags(molecule, asMols=True)
                molecule = max(parts, key=lambda part: part.GetNumHeavyAtoms())
            if molecule is not None:
                bits[drug] = list(generator.GetFingerprint(molecule).GetOnBits())
    pairs = pl.DataFrame(
        {"drug": list(bits), "value": list(bits.values())},
        schema={"drug": pl.Int64, "value": pl.List(pl.Int64)},
    )
    return Tanimoto.of_pairs(pairs.explode("value").drop_nulls(), n_drugs)
