"""Refusing an option that is given twice, since click would keep only the last."""

from collections import Counter

import click

_BEFORE_THE_VERB = f"{__name__}.given"


class OnceEach(click.Command):
    """A command whose options take one value each, unless they are declared `multiple`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = args.copy()
        rest = super().parse_args(ctx, args)
        if not ctx.resilient_parsing:
            # The common options may stand before the verb as well.
            given: Counter[str] = Counter(ctx.meta.get(_BEFORE_THE_VERB))
            if ctx.parent is None:
                ctx.meta[_BEFORE_THE_VERB] = given
            for option in self.make_parser(ctx).parse_args(words)[2]:
                if isinstance(option, click.Option) and _holds_one_value(option):
                    given[flags := "/".join([*option.opts, *option.secondary_opts])] += 1
                    if given[flags] > 1:
                        ctx.fail(f"{flags} is given more than once, and takes one value; give it once")
        return rest


def _holds_one_value(option: click.Option) -> bool:
    """A plain flag says the same each time."""
    return not option.multiple and not option.count and (not option.is_flag or bool(option.secondary_opts))
