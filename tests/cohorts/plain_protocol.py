"""Both protocols, worked out one person and one day at a time from their description."""

from collections import Counter
from itertools import combinations, count

from tests.cohorts.population import ATC, BYPASS, is_primary, on


class PlainProtocol:
    def __init__(self, people, study, excluded_drug=None):
        self.people = {person.person_id: person for person in people}
        self.study, self.design = study, study.design
        self.is_liu = study.design.protocol == "liu2021"
        self.excluded_drug = excluded_drug
        self.members = {drug: {drug} for drug in ATC}
        self.starts = {drug: self._starts({drug}) for drug in ATC}
        self.common = {d for d in ATC if len(self.starts[d]) >= study.candidates.min_users}
        self.tried = set(self.common) if "ingredient" in study.candidates.levels else set()
        if "class" in study.candidates.levels:
            self._add_classes()
        if "combination" in study.candidates.levels:
            self._add_combinations()
        for name, drugs in study.candidates.groups.items():
            self._add_set(name, set(drugs))

    def _add_classes(self):
        for code in {code[:5] for code in ATC.values() if code}:
            self._add_set(code, {d for d in ATC if (ATC[d] or "").startswith(code)})

    def _add_set(self, name, drugs):
        self.members[name], self.starts[name] = drugs, self._starts(drugs)
        if len(self.starts[name]) >= self.study.candidates.min_users:
            self.tried.add(name)

    def _add_combinations(self):
        sizes = Counter()
        for pair in combinations(sorted(ATC), 2):
            name = "+".join(pair)
            self.members[name] = set(pair)
            joinings = [
                (person_id, day)
                for ongoing, joining in (pair, pair[::-1])
                for person_id, day in self.starts[joining].items()
                if day in self.days_on(self.people[person_id], {ongoing})
                and (not self.is_liu or self._is_persistent(self.people[person_id], {ongoing}))
                # Of two drugs begun on one day, the later in the alphabet joins.
                and (ongoing < joining or not self.is_new(self.people[person_id], {ongoing}, day))
            ]
            self.starts[name] = dict(sorted(joinings, reverse=True))
            sizes[name] = len(self.starts[name])
        commonest = sizes.most_common(self.study.candidates.max_combinations)
        self.tried |= {name for name, n in commonest if n >= self.study.candidates.min_users}

    def fills(self, person, drugs):
        return sorted((d, n) for d, drug, n, systemic in person.fills if systemic and drug in drugs)

    def days_on(self, person, drugs):
        return {
            day
            for start, supply in self.fills(person, drugs)
            for day in range(start, start + supply + self.design.gap_days)
        }

    def _is_persistent(self, person, drugs):
        fills = self.fills(person, drugs)
        return fills[-1][0] - fills[0][0] >= self.design.persistence_days and all(
            day - max(start + supply for start, supply in fills[:position]) < self.design.gap_days
            for position, (day, _) in enumerate(fills)
            if position
        )

    def is_new(self, person, drugs, day):
        """Whether the washout before this day, or all earlier time, is free of the drugs."""
        washout = self.design.washout_days or 999
        return not any(d < day and d + n > day - washout for d, n in self.fills(person, drugs))

    def _starts(self, drugs):
        return {
            person.person_id: day
            for person in self.people.values()
            for day, _ in reversed(self.fills(person, drugs))
            if self.is_new(person, drugs, day)
            and self._is_eligible(person, day)
            and (not self.is_liu or self._is_persistent(person, drugs))
        }

    def _is_eligible(self, person, day):
        rules = self.study.eligibility
        enrolled = {d for start, end in person.periods for d in range(start, end + 1)}
        baseline = max(self.design.baseline_days, self.design.washout_days or 0)

        def has_had(rule):
            first, last = rule.window or (-999, 0)
            return bool(self.events(person, rule, day + first, day + last))

        return (
            bool(self.events(person, self.study.disease, -999, day - self.is_liu))
            and enrolled >= set(range(day - baseline, day + 2))
            and (rules.min_age or 0) <= 2020 - person.year_of_birth <= (rules.max_age or 200)
            and rules.sex in (None, ["female", "male"][person.person_id % 2])
            and (rules.index_from or on(0)) <= on(day) <= (rules.index_to or on(999))
            and all(map(has_had, rules.require))
            and not any(map(has_had, rules.exclude_conditions))
            and not any(drug == self.excluded_drug and d <= day for d, drug, *_ in person.fills)
        )

    def records(self, person, criterion):
        """Each as its day, and whether it is in hospital and primary where that can be said."""
        prefixes = tuple(code[:3].replace("410", "414") for code in criterion.icd9)
        drugs = self.study.candidates.drugs_in(criterion.drugs)
        test = criterion.measurement
        return [
            *((d, i, is_primary(d)) for d, code, i in person.claims if code.startswith(prefixes)),
            *((d, True, None) for d, _ in person.stays if BYPASS in criterion.procedures),
            *((d, None, None) for d, _ in self.fills(person, drugs)),
            *((d, None, None) for d, value in person.results if test and value > test.above),
        ]

    def events(self, person, definition, first, last):
        """The days on which an event is confirmed by records that all lie in this span."""
        events, tallies = [], {}
        for part in [definition, *definition.any_of]:
            rules = part if part.min_claims > 1 else definition
            days = tallies.setdefault(id(rules), (rules, set()))[1]
            for d, in_hospital, primary in self.records(person, part):
                if (
                    first <= d <= last
                    and (in_hospital is not False or part.setting == definition.setting == "any")
                    and (primary is not False or part.position == definition.position == "any")
                ):
                    days.add(d)
                    events += [d] if in_hospital and rules.inpatient_suffices else []
            if part.death and first <= (person.death or -9999) <= last:
                events.append(person.death)
        return events + [
            run[-1]
            for rules, days in tallies.values()
            for run in combinations(sorted(days), rules.min_claims)
            if len(run) == 1
            or rules.min_days_apart <= run[-1] - run[0] <= (rules.max_days_apart or 999)
        ]

    def follow_up_days(self, person, day):
        end = next(end for start, end in person.periods if start <= day <= end)
        return min(self.design.follow_up_days, 999 if self.is_liu else end - day)

    def outcome(self, person, day):
        """'prior', -1 for a case within the lag, the day of the event, or None."""
        rules = self.study.outcomes[0]
        records = [d for part in [rules, *rules.any_of] for d, *_ in self.records(person, part)]
        if not self.is_liu and rules.prior == "exclude" and any(d <= day for d in records):
            return "prior"
        last = day + self.follow_up_days(person, day)
        events = [d - day for d in self.events(person, rules, day + 1, last)]
        return -1 if any(d <= rules.lag_days for d in events) else min(events, default=None)

    def covariates(self, person, day, own, levels):
        last_result = [result for result in person.results if result[0] <= day][-1:]
        events = [
            *((d, code) for d, value in last_result for code, least in levels if value >= least),
            *((d, code) for d, code, _ in person.claims),
            *((start, code) for start, _ in person.stays for code in ("inpatient", "bypass")),
            *((d, drug if s else f"{drug}:non-systemic") for d, drug, _, s in person.fills),
        ]
        return {code: day - d for d, code in sorted(events) if d <= day and code not in own}

    def trial(self, exposure, strategy):
        """The person, drug and days on treatment of each user, and of each comparator."""
        own = barred = self.members[exposure]
        families = {ATC[drug][:3] for drug in own if ATC[drug]}
        if strategy.startswith("alone"):
            others = {sorted(own)[strategy == "alone_second"]}
            barred = own - others
        else:
            others = {
                "pooled": self.common,
                "named": set(self.study.candidates.drugs_in(self.study.comparator.drugs)),
                "same_class": {d for d in self.common if (ATC[d] or "")[:3] in families},
            }[strategy] - own.union(self.study.comparator.exclude)
        compared = others if strategy in ("named", "same_class") else set()

        def has_used(person, drugs, day):
            is_filled = any(d == day for d, _ in self.fills(person, drugs))
            return is_filled or not self.is_new(person, drugs, day)

        def days_on_treatment(person, day, needed, other_arm):
            def is_in_use(drugs, d):
                gap = self.design.gap_days
                return any(start < d < start + n + gap for start, n in self.fills(person, drugs))

            stop = next(d for d in count(day + 1) if not all(is_in_use(each, d) for each in needed))
            switches = [d for d, _ in self.fills(person, other_arm) if d > day]
            return min(self.follow_up_days(person, day), min([stop, *switches]) - day)

        needed = [{drug} for drug in own] if "+" in exposure else [own]
        users = {
            (number, exposure, days_on_treatment(self.people[number], day, needed, compared))
            for number, day in self.starts[exposure].items()
            if not has_used(self.people[number], compared, day)
        }
        comparators = {
            (number, drug, days_on_treatment(person, day, [compared or {drug}], barred))
            for drug in others
            for number, day in self.starts[drug].items()
            if not has_used(person := self.people[number], barred, 999 if self.is_liu else day)
            and self.is_new(person, compared, day)
        }
        return users, comparators
