"""Both protocols, worked out one person and one day at a time from their description."""

from collections import Counter
from itertools import combinations

from tests.cohorts.population import ATC, DISEASE, OUTCOME, on


class PlainProtocol:
    def __init__(self, people, study, excluded_code=None, excluded_drug=None):
        self.people = {person.person_id: person for person in people}
        self.study, self.design = study, study.design
        self.is_liu = study.design.protocol == "liu2021"
        self.excluded_code, self.excluded_drug = excluded_code, excluded_drug
        self.members = {drug: {drug} for drug in ATC}
        self.starts = {drug: self._starts({drug}) for drug in ATC}
        self.common = {d for d in ATC if len(self.starts[d]) >= study.candidates.min_users}
        self.tried = set(self.common) if "ingredient" in study.candidates.levels else set()
        if "class" in study.candidates.levels:
            self._add_classes()
        if "combination" in study.candidates.levels:
            self._add_combinations()

    def _add_classes(self):
        for code in {code[:5] for code in ATC.values() if code}:
            self.members[code] = {d for d in ATC if (ATC[d] or "").startswith(code)}
            self.starts[code] = self._starts(self.members[code])
            if len(self.starts[code]) >= self.study.candidates.min_users:
                self.tried.add(code)

    def _add_combinations(self):
        sizes = Counter()
        for pair in combinations(sorted(ATC), 2):
            name = "+".join(pair)
            self.members[name] = set(pair)
            self.starts[name] = {
                person_id: day
                for ongoing, joining in (pair, pair[::-1])
                for person_id, day in self.starts[joining].items()
                if day in self.days_on(self.people[person_id], {ongoing})
                and (not self.is_liu or self._is_persistent(self.people[person_id], {ongoing}))
            }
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

    def _starts(self, drugs):
        return {
            person.person_id: fills[0][0]
            for person in self.people.values()
            if (fills := self.fills(person, drugs))
            and self._is_eligible(person, fills[0][0])
            and (not self.is_liu or self._is_persistent(person, drugs))
        }

    def _is_eligible(self, person, day):
        rules = self.study.eligibility
        enrolled = {d for start, end in person.periods for d in range(start, end + 1)}
        return (
            any(code == DISEASE and d <= day - self.is_liu for d, code, _ in person.claims)
            and enrolled >= set(range(day - self.design.baseline_days, day + 2))
            and (rules.min_age or 0) <= 2020 - person.year_of_birth <= (rules.max_age or 200)
            and (rules.index_from or on(0)) <= on(day) <= (rules.index_to or on(999))
            and not any(code == self.excluded_code and d <= day for d, code, _ in person.claims)
            and not any(drug == self.excluded_drug and d <= day for d, drug, *_ in person.fills)
        )

    def follow_up_days(self, person, day):
        end = next(end for start, end in person.periods if start <= day <= end)
        return min(self.design.follow_up_days, 999 if self.is_liu else end - day)

    def outcome(self, person, day):
        """'prior', -1 for a case within the lag, the day of the event, or None."""
        rules = self.study.outcomes[0]
        claims = [(d, is_inpatient) for d, code, is_inpatient in person.claims if code == OUTCOME]
        if not self.is_liu and any(d <= day for d, _ in claims):
            return "prior"
        days = sorted(
            {
                d - day
                for d, is_inpatient in claims
                if (is_inpatient or rules.setting == "any")
                and 0 < d - day <= self.follow_up_days(person, day)
            }
        )
        events = [
            run[-1]
            for run in combinations(days, rules.min_claims)
            if len(run) == 1
            or rules.min_days_apart <= run[-1] - run[0] <= (rules.max_days_apart or run[-1])
        ]
        if rules.inpatient_suffices:
            events += [d - day for d, is_inpatient in claims if is_inpatient and d - day in days]
        return -1 if any(d <= rules.lag_days for d in events) else min(events, default=None)

    def covariates(self, person, day, own):
        events = [
            *((d, code) for d, code, _ in person.claims),
            *((start, "inpatient") for start, _ in person.stays),
            *((d, drug if s else f"{drug}:non-systemic") for d, drug, _, s in person.fills),
        ]
        return {code: day - d for d, code in sorted(events) if d <= day and code not in own}

    def trial(self, exposure, strategy):
        """The (person, drug) pairs of the user arm and of the comparator arm."""
        own = barred = self.members[exposure]
        families = {ATC[drug][:3] for drug in own if ATC[drug]}
        if strategy.startswith("alone"):
            others = {sorted(own)[strategy == "alone_second"]}
            barred = own - others
        else:
            others = {
                "pooled": self.common,
                "named": set(self.study.comparator.drugs),
                "same_class": {d for d in self.common if (ATC[d] or "")[:3] in families},
            }[strategy] - own.union(self.study.comparator.exclude)
        compared = others if strategy in ("named", "same_class") else set()

        def has_filled(person_id, drugs, by_day):
            return any(day <= by_day for day, _ in self.fills(self.people[person_id], drugs))

        users = {
            (person_id, exposure)
            for person_id, day in self.starts[exposure].items()
            if not has_filled(person_id, compared, day)
        }
        comparators = {
            (person_id, drug)
            for drug in others
            for person_id, day in self.starts[drug].items()
            if not has_filled(person_id, barred, 999 if self.is_liu else day)
            and not has_filled(person_id, compared, day - 1)
        }
        return users, comparators
