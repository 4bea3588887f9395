"""A provider's notifier, such as `send_slack_notification(text=...)`, which renders its texts."""

from xcomlint.dags.faults.jinja import check_string
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import PLAIN, Str, Value


class Notifier(Special):
    def __init__(self, world: World, templates: list[Str]) -> None:
        self.world = world
        self.templates = templates

    def call(self, it: Machine, args: Args) -> Value:
        for template in self.templates:
            check_string(self.world, template, args.node, "")
        return PLAIN


def notifier_with_pulls(world: World, name: str, args: Args) -> Notifier | None:
    if not (name.startswith("airflow.") and ".notifications." in name):
        return None
    texts = (each for each in walk(args.values()) if type(each) is Str)
    templates = [each for each in texts if world.it.host.is_template(each.text)]
    return Notifier(world, templates) if templates else None
