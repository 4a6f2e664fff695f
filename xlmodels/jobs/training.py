"""From a workbook's studies to their sheets and models, written back into it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from xlmodels.data.dataset import Dataset
from xlmodels.data.selection.select import LEAST_ROWS, select
from xlmodels.errors import InputError
from xlmodels.model.model import Model
from xlmodels.names import find
from xlmodels.sheets.calculator.calculator import add_calculator, check_previous
from xlmodels.sheets.report.report import add_report
from xlmodels.study.run import run_study
from xlmodels.study.settings import Settings
from xlmodels.study.workers import Progress
from xlmodels.workbook import update
from xlmodels.workbook.host import Host, read_data
from xlmodels.workbook.naming import BESIDE
from xlmodels.workbook.typed.reading import is_typed, read_typed
from xlmodels.xlsx.draft import Draft

Source = (
    Dataset | Model | None
)  # a study's data, its typed-in model, or None while it has too few results


@dataclass(frozen=True, eq=False)
class Trained:
    """What became of one study. Without a `model` it was passed over, and the verdict says why."""

    settings: Settings
    model: Model | None
    verdict: list[str]
    cautions: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """With `record`, each study's settings are written to the setup sheet. `figures` is a folder to save them in."""

    host: Host
    record: bool = False
    jobs: int = -1
    progress: Progress | None = None
    figures: Path | None = None

    def run(self, studies: Sequence[Settings]) -> list[Trained]:
        """Every study is read before any is trained, so that a slip in the last does not surface after minutes."""
        if not studies:
            raise InputError(
                "No study is listed in the setup sheet. Name a target column to set one up."
            )
        prepared = []
        for study in studies:
            try:
                prepared.append(self._prepare(study.checked(), may_wait=len(studies) > 1))
            except InputError as error:
                raise InputError(
                    f"Study '{study.name}': {error}" if len(studies) > 1 else str(error)
                ) from error
        if all(source is None for _, source in prepared):
            raise InputError(
                f"No listed study has {LEAST_ROWS} test results yet. Fill in the data sheet first."
            )
        for study, _ in prepared:
            update.check(self.host, study.name)
            check_previous(self.host.path, study.name)
        return [self._train(study, source) for study, source in prepared]

    def _prepare(self, settings: Settings, may_wait: bool) -> tuple[Settings, Source]:
        """The study's settings in full, and its source."""
        host, sheet = self.host, settings.sheet
        source: Dataset | Model
        if sheet and is_typed(host.path, sheet):
            source = read_typed(host.path, sheet)
            if settings.target and not find(settings.target, [source.target]):
                raise InputError(
                    f"The model on '{sheet}' predicts '{source.target}', not '{settings.target}'."
                )
        else:
            table = read_data(host, sheet, (settings.target, *settings.inputs))
            column = table.column(settings.target)
            if may_wait and (column.filled | column.unreadable).sum() < LEAST_ROWS:
                return settings, None
            source = select(table, **settings.columns)
            settings = replace(settings, sheet=sheet or table.sheet, target=source.target)
        return replace(
            settings, name=settings.name or update.name_for(host, settings.sheet, source.target)
        ), source

    def _train(self, settings: Settings, source: Source) -> Trained:
        if source is None:
            return Trained(
                settings, None, [f"Passed over: '{settings.target}' has too few results yet."]
            )
        if isinstance(source, Model):
            self._store(settings, Draft(), source, None)
            return Trained(
                settings,
                source,
                ["The typed-in model was stored. It was not tested against data here."],
            )
        results, draft = run_study(source, settings, self.jobs, self.progress), Draft()
        if self.progress:
            self.progress(0, 1, "Writing the report")
        add_report(draft, settings.name, results)
        # An equation that wins goes under both names, so that formulas which call either survive retraining.
        model = results.model
        self._store(
            settings, draft, model, model if model.learner == "equation" else results.equation
        )
        if self.figures:
            from xlmodels.sheets.figures.gallery import save_figures

            save_figures(results, self.figures, settings.name)
        return Trained(settings, model, results.verdict, results.cautions, results.tables)

    def _store(
        self, settings: Settings, draft: Draft, model: Model, equation: Model | None
    ) -> None:
        name = settings.name
        add_calculator(
            draft, name, model, level=settings.level, previous=self.host.path, equation=equation
        )
        models = {name: model} | ({name + BESIDE: equation} if equation else {})
        update.store(self.host, name, draft, models, settings if self.record else None)
