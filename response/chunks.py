"""How a large batch is cut into chunks, and how the first chunk gives the others a start near their equilibrium."""

from collections.abc import Iterable

import numpy as np

from ..numerics.arrays import Array, Indexes, Mask
from ..numerics.surface import Surface
from ..schemes.designs import Designs
from ..schemes.programme import Programme, SibMean, Source
from ..schemes.resolving import resolve
from ..schemes.scheme import Scheme
from .dynamics.generations import any_start_serves
from .dynamics.state import State, packed, unpacked
from .information.inheritance import Inheritance
from .information.single_step import most_rows

LARGEST_CHUNK = 4000
_ALWAYS_FITS = 50
_PILOTS = 200
_MOST_NUMBERS = 2_000_000

# Once glibc has freed a block this large, it stops handing each chunk's memory back and fetching it again.
np.empty(2 * _MOST_NUMBERS)


def chunk_size(scheme: Scheme, designs: Designs) -> int:
    """As many of these sensible designs as keep the largest stack of matrices near 16 MB."""
    if designs.count <= _ALWAYS_FITS:
        return designs.count
    first = designs.subset(np.arange(1))
    largest = max(_largest_matrix(resolve(one, first)) for one in scheme.members.values() or [scheme])
    return int(np.clip(_MOST_NUMBERS // largest, _ALWAYS_FITS, LARGEST_CHUNK))


def _largest_matrix(programme: Programme) -> int:
    """The numbers that one design has in its index, among its selections' relatives, or over a plan's cohorts."""
    ages = [age for path in programme.paths.values() for age in path.ages]
    heritable = Inheritance(programme)
    traits, values = len(programme.traits), len(heritable.traits)
    listed = (_rows({source for stage in age.stages for source in stage.sources}, traits) for age in ages)
    index = values + max(listed, default=0) + most_rows(heritable)
    relatives = 2 * sum(1 + len(age.stages) for age in ages)
    by_cohort = programme.cohorts * max(values**2, programme.cohorts // 4)
    return max(index**2, relatives**2, by_cohort)


def _rows(sources: Iterable[Source], traits: int) -> int:
    measured = [one.measurement if isinstance(one, SibMean) else one for one in sources]
    genotypes = sum(one.genotyped for one in sources if isinstance(one, SibMean))
    return traits * genotypes + sum(len(getattr(one, "traits", range(traits))) for one in measured)


def pilots(scheme: Scheme, designs: Designs, most: int) -> Indexes:
    """A few designs from all over a large batch, with the ends of each parameter; none if nothing could be learnt."""
    varying = _varying(designs).values()
    if designs.count < 5 * _PILOTS or not varying or scheme.members or scheme.horizon != "equilibrium":
        return np.arange(0)
    if not any_start_serves(resolve(scheme, designs.subset(np.arange(1)))):
        return np.arange(0)
    ends = [end for values in varying for end in (values.argmin(), values.argmax())]
    return np.union1d(ends, np.random.default_rng(0).choice(designs.count, min(_PILOTS, most), replace=False))


def _varying(designs: Designs) -> dict[str, Array]:
    return {name: values for name, values in designs.parameters.items() if len(values) > 1}


class Starts:
    """The equilibria of any designs, guessed from those that the `sound` ones among the pilots have settled at."""

    def __init__(self, designs: Designs, settled: State, sound: Mask) -> None:
        self._like, table = settled, packed(settled)
        inputs = [values[sound] for values in _varying(designs).values()]
        self._surface = Surface(inputs, table[sound]) if len(table) > 1 and sound.any() else None

    def __call__(self, designs: Designs) -> State | None:
        if not self._surface or designs.count == 1:
            return None
        return unpacked(self._surface(list(_varying(designs).values())), self._like)
