"""The records on which candidates are ranked: whose they are, and what they measure."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...numerics.arrays import Array, Indexes
from ...schemes.programme import Genotyping, Measurement, Phenotype, ProgenyMean, Relation, SibMean, Source, TrialMean
from .inheritance import Inheritance
from .record_errors import FEWEST


@dataclass(frozen=True, eq=False)
class Group:
    """The animals over which a record is averaged."""

    relation: Relation
    animals: Array
    dams: Array
    label: str = ""
    fellows: bool = True
    """Whether they are fellow candidates, as far as they have a record that the candidate has too."""
    further_errors: Array | None = None
    """(designs, traits, traits): what each animal's record has beyond its kind's, where it stands for several kinds."""


SELF = Group(Relation.SELF, np.ones(1), np.ones(1))


@dataclass(frozen=True)
class Record:
    group: Group
    measurement: Measurement | Genotyping
    value: int
    """The heritable value that it measures."""
    earlier: Array
    """How many own records of this trait came before it."""
    share: Array | None = None
    """The part of its information that a candidate has: on a sparse panel, or where it has reached only some."""

    @property
    def kind(self) -> Hashable:
        """Equal for records that are the same measurement, taken on different animals."""
        measurement = self.measurement
        # Two progeny tests, or two trials, differ in their errors, so neither can stand in for the other.
        test = measurement.identity if isinstance(measurement, ProgenyMean | TrialMean) else type(measurement).__name__
        return test, self.value, self.group.fellows, measurement.segregated


class RecordBook:
    """Collects one class of candidates' records, each once. Its methods give the rows of what they add."""

    def __init__(self, sources: Iterable[Source], heritable: Inheritance) -> None:
        self.records: list[Record] = []
        self._heritable = heritable
        self._rows: dict[Hashable, int] = {}
        self._groups: dict[Hashable, Group] = {}
        self._own_so_far: dict[int, Array] = {}
        # Genotyped sibs are on the candidates' chip, or on any that the scheme has if these are not genotyped.
        everywhere = (source for source in heritable.programme.sources() if isinstance(source, Genotyping))
        self._chips = [one for one in sources if isinstance(one, Genotyping)] or list(everywhere) or [Genotyping({})]

    def add(self, sources: Iterable[Source], stage: int) -> Indexes:
        rows: list[int] = []
        for source in sources:
            if isinstance(source, SibMean):
                key = (source.relation, source.among or source.label) if source.label else source
                fellows = not source.among or source.among[0] == "path"
                group = self.group(key, Group(source.relation, source.animals, source.dams, source.label, fellows))
                rows += self.measure(group, source.measurement)
                rows += [row for chip in self._chips if source.genotyped for row in self.genotype(group, chip, stage)]
            else:
                rows += (
                    self.genotype(SELF, source, stage) if isinstance(source, Genotyping) else self.measure(SELF, source)
                )
        return np.unique(np.array(rows, dtype=np.intp))

    def group(self, key: Hashable, group: Group) -> Group:
        """The one that has this key already, or else this one."""
        if key not in self._groups:
            self._groups[key] = replace(
                group, animals=np.maximum(group.animals, FEWEST), dams=np.maximum(group.dams, FEWEST)
            )
        return self._groups[key]

    def genotype(self, group: Group, genotyping: Genotyping, stage: int) -> list[int]:
        panel, reference = genotyping.panel, self._heritable.reference
        sparse = group is SELF and reference and (panel.markers is not None or panel.imputed is not None)
        share = self._heritable.shown_by(panel) if sparse else None
        values = self._heritable.revealed(genotyping, stage)
        return [self._row(group, genotyping, value, panel if sparse else None, share) for value in values]

    def measure(self, group: Group, measurement: Measurement, share: Array | None = None) -> list[int]:
        rows, repeatable = [], self._heritable.programme.base.repeatable
        for trait, value in zip(measurement.traits, self._heritable.measured_by(measurement), strict=True):
            # A trait that cannot be repeated is the same record however often it is named.
            once = isinstance(measurement, Phenotype) and not (group is SELF and repeatable[trait])
            rows.append(self._row(group, measurement, value, "once" if once else measurement.identity, share))
        return rows

    def _row(
        self, group: Group, measurement: Measurement | Genotyping, value: int, identity: Hashable, share: Array | None
    ) -> int:
        key = group, identity, value, measurement.segregated
        row, trait = self._rows.setdefault(key, len(self.records)), self._heritable.traits[value]
        if row == len(self.records):
            self.records.append(Record(group, measurement, value, self._own_so_far.get(trait, np.zeros(1)), share))
            if isinstance(measurement, Phenotype) and group is SELF:
                self._own_so_far[trait] = self.records[-1].earlier + measurement.records
        return row
