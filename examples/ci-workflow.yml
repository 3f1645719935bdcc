# A GitHub Actions workflow that fails a pull request if the model's tool calling got worse.
#
# Copy it to .github/workflows/, and commit beside it:
#   requirements.txt   which installs this project, from a wheel or a git URL
#   tasks.toml         from `poisson-tasks init`, with a spend cap, and the tools and cases that it names
#   baseline.json      from `poisson-tasks card --out baseline.json`, on a run that you accept
name: tool calling

on: pull_request

permissions:
  contents: read

# A newer push stops the run before it, which would spend for nothing.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tool-calling:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: requirements.txt
      - run: pip install -r requirements.txt

      - name: Run the model
        run: poisson-tasks run --yes --run ci
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      - name: Report, then gate
        # A run that stopped early still gets its card, and never passes the gate.
        if: ${{ !cancelled() }}
        run: |
          poisson-tasks card ci --compare baseline.json --out report/card.html
          poisson-tasks card ci --compare baseline.json --fail-on-regression --out report/junit.xml || true
          poisson-tasks card ci --compare baseline.json --fail-on-regression --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: card
          path: report/
