# A GitHub Actions workflow that fails a pull request if the model's tool calling got worse.
#
# Copy it to .github/workflows/, and commit beside it:
#   requirements.txt   which installs this project, from a wheel or a git URL
#   tasks.toml         from `poisson-tasks init`, with a spend cap
#   baseline.json      from `poisson-tasks card --out baseline.json`, on a run that you accept
name: tool calling

on: pull_request

permissions:
  contents: read

jobs:
  tool-calling:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt

      - name: Run the model
        run: poisson-tasks run --yes --run ci
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      - name: Report, then gate
        # A run that stopped early still gets its card, and never passes the gate.
        if: ${{ !cancelled() }}
        run: |
          poisson-tasks card ci --compare baseline.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          poisson-tasks card ci --compare baseline.json --out report/card.html
          poisson-tasks card ci --compare baseline.json --fail-on-regression --out report/junit.xml

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: card
          path: report/
