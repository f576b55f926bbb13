"""How bots play holdout: lift the fallen, buy what the team needs next, and otherwise keep the windows shut."""

PLAN_EVERY_S = 1
WEAPONS = ["shotgun", "carbine", "bolt_gun"]
PERKS = ["lathe", "tonic"]
CLOSE_M, THROW_M, CROWD = 2.2, 10, 3
GUARD_M = 7
MEND_BELOW_SHARE = 0.7
DANGER_M, HURT_SHARE = 7, 0.4


def prepare(bot):
    """Players' ids count up, so bots that come together take different classes."""
    for menu in bot.shown_to_me.get("menus", []):
        classes = [choice["value"] for choice in menu["choices"] if not choice["locked"]]
        bot.send(menu["type"], classes[bot.view.me.id % len(classes)])


def play(bot):
    view = bot.view
    gaps_m = [bot.distance(monster) for monster in view.monsters]
    fight(bot, gaps_m)
    if view.me.hp < HURT_SHARE * view.kit.max_hp and min(gaps_m, default=DANGER_M) < DANGER_M:
        return
    if fallen := [avatar for avatar in view.avatars if avatar.id in view.down]:
        bot.go_to(min(fallen, key=bot.distance))
        return
    if view.time_s >= bot.memory.get("plan_at_s", 0):
        bot.memory.update(plan_at_s=view.time_s + PLAN_EVERY_S, errand=next_errand(bot), used=False)
    errand = bot.memory["errand"]
    if errand and view.usable and view.usable.id == errand.id:
        if not bot.memory["used"]:
            bot.memory["used"] = True
            bot.memory.setdefault("had", set()).add(errand.kind)
            bot.use()
    elif errand and (errand.use or bot.distance(errand) > GUARD_M):
        bot.go_to(errand)


def fight(bot, gaps_m):
    if "dash" not in bot.view.cooldowns and any(gap_m < CLOSE_M for gap_m in gaps_m):
        bot.act("dash")
    if "grenade" not in bot.view.cooldowns and sum(gap_m < THROW_M for gap_m in gaps_m) >= CROWD:
        bot.act("grenade")


def next_errand(bot):
    """The nearest of the most wanted things. Without any, it stays by the generator."""
    counters = {counter.label: counter.value for counter in bot.view.board.counters}
    props = sorted(bot.view.props, key=bot.distance)
    affordable = [prop for prop in props if prop.use and price_of(prop) <= counters["Cash"]]
    generators = [prop for prop in props if prop.kind == "live_generator"]
    for wanted in wishes(bot, powered=bool(generators)):
        for prop in affordable:
            if wanted in (prop.kind, prop.name) and is_worth_it(prop) and bot.can_reach(prop):
                return prop
    return next(iter(generators), None)


def wishes(bot, powered):
    yield from ("generator", "live_generator")
    if bot.view.kit.weapon not in WEAPONS:
        yield from WEAPONS
    yield "door"
    if powered:
        yield from (perk for perk in PERKS if perk not in bot.memory.get("had", ()))
        yield "mount"
    yield "boards"


def is_worth_it(prop):
    """A scratch is not worth the walk."""
    return not prop.max_hp or prop.hp < MEND_BELOW_SHARE * prop.max_hp


def price_of(prop):
    return int(prop.use.partition("$")[2] or 0)
