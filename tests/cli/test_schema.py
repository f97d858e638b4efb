"""The schema and the reference page, which both come from the table of keys."""

import json
import tomllib

import jsonschema
import pytest
from program import LINE_CONFIG, ROOT, invoke

CONFIGS = sorted([*ROOT.glob("configs/*.toml"), *ROOT.glob("tests/**/*.toml")])
STATES = {
    "gaussian": "sigma.x = 0.7",
    "oscillator": "omega = 1",
    "wavefunction": "psi = 'exp(-x^2)'",
    "wigner": "w = 'exp(-x^2 - p_x^2)'",
    "thermal": "temperature = 1",
    "ground": "",
    "file": f"path = '{ROOT}/tests/format_1/finished/snapshots/w_000000.h5'",
}
OPTIONAL = ["weight = 2", "center.x = 1", "level = 1", "potential = 'x^2'"]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(invoke("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize(
    ("flags", "copy"), [([], "docs/config.schema.json"), (["--markdown"], "docs/keys.md")]
)
def test_the_copies_in_the_manual_are_current(flags, copy):
    remedy = f"run: build/wigner_sim schema {' '.join(flags)} > {copy}"
    assert invoke("schema", *flags).stdout == (ROOT / copy).read_text(), remedy


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_config_of_the_project_passes(validator, config):
    validator.validate(tomllib.loads(config.read_text()))


def verdicts(validator, text, path):
    path.write_text(text)
    done = invoke("check", path, "--set=compute.propagator=cpu")
    return validator.is_valid(tomllib.loads(text)), done.returncode == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("step = 0.1", "stpe = 0.1"),
        ("end = 0.2", ""),
        ('"off"', "true"),
        ("step = 0.1", "step = 0"),
        ("step = 0.1", "step = 0.1\norder = 3"),
        ("points = 64", "points = 64.5"),
        ("points = 64", "points = 4"),
        ("points = 64", "points = true"),
        ("p_x = {", "p_y = {"),
        ("p_x = {", "y = { min = 0, max = 1, points = 8 }\np_x = {"),
        ('{ x = "sqrt(1/2)" }', "{ p_x = 1 }"),
        ("[time]", "[environment]\nfriction = [1, 2, 3]\n[time]"),
        ("[time]", "[environment]\nfriction = -1\n[time]"),
        ("[time]", "[health]\naction = 'ignore'\n[time]"),
        ("[time]", "[output]\nsnapshots = 1\n[time]"),
        ("[time]", "[parameters]\n'2a' = 1\n[time]"),
    ],
)
def test_it_finds_what_the_program_refuses(validator, tmp_path, old, new):
    text = LINE_CONFIG.read_text().replace(old, new)
    assert verdicts(validator, text, tmp_path / "wrong.toml") == (False, False)


@pytest.mark.parametrize("kind", STATES)
@pytest.mark.parametrize("heading", ["[initial]", "[[initial]]"])
def test_it_agrees_with_the_program_on_the_keys_of_each_state(validator, tmp_path, kind, heading):
    grid = LINE_CONFIG.read_text().split("[initial]")[0]
    start = f"{grid}[time]\nend = 1\nstep = 1\n[hamiltonian]\npotential = 'x^2/2'\n"
    start += f"{heading}\ntype = '{kind}'\n"
    path = tmp_path / "state.toml"
    assert verdicts(validator, start + STATES[kind], path) == (True, True)
    others = {*STATES.values(), *OPTIONAL} - {STATES[kind]}
    for keys in ["", *(f"{STATES[kind]}\n{other}" for other in sorted(others))]:
        by_schema, by_program = verdicts(validator, start + keys, path)
        assert by_schema == by_program, keys
