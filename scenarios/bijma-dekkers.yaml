# Bijma & Dekkers 2022: how far to extend a reference?
# `breedopt accuracy` gives their worked examples: a reliability of 0.3658 for either group alone and 0.5114 for
# both, and with --set added=3750, 0.6297. Their text has groups of 1,000, but its theta of 0.75 takes 1,250.
# The paper has no scheme: the prices, budget and paths are assumptions.
# [1] Bijma & Dekkers 2022, Genetics Selection Evolution 54:13
name: Bijma & Dekkers 2022, merging two references
currency: EUR
example_inputs: true  # reports say so; remove this line once the numbers are your own
budget: 100000  # a year
model: {horizon: cycle}  # one round, as in the paper; a closed population would soon have no strangers left

parameters:
  added: {value: 1250, min: 0, max: 10000, label: Added reference animals, unit: animals,
    help: "The second reference group, recorded and genotyped"}
  candidates: {value: 1000, min: 100, max: 4000, label: Genotyped candidates, unit: of each sex,
    help: The young animals from which parents are chosen}

traits:
  merit: {heritability: 0.3, genetic_variance: 1}  # heritability [1]; gain is in genetic SD

genome: {segments: 400, captured: 0.8}  # [1]
reference:  # the paper's candidates are no close relatives of it
  first: {size: 1250, related: false}
  second: {size: added, related: false, cost: 25}  # 100 an animal, written off over four years

paths:
  sires: {candidates: candidates, age: 2, stages: [{keep: 25, cost: 25, information: [{source: genotype}]}]}
  dams: {candidates: candidates, age: 2, stages: [{keep: 100, cost: 25, information: [{source: genotype}]}]}
