# Runs `knapbench ab` on each pull request, comments with the result, and fails on a regression.
# Copy it to .github/workflows/ and set the two values under `env`. They are in the file because a
# pull request from a fork does not get the repository's variables.
name: Solver
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: solver-${{ github.ref }}
  cancel-in-progress: true
env:
  KNAPBENCH_REPOSITORY: OWNER/NAME
  KNAPBENCH_REF: main # better, a commit
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          path: project # the pull request, merged into its base
          fetch-depth: 2
          submodules: recursive
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.KNAPBENCH_REPOSITORY }}
          ref: ${{ env.KNAPBENCH_REF }}
          path: knapbench
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Install what your build needs, and what your solver imports, here.
      - name: Build knapbench
        run: make -C knapbench -f Makefile.repro build
      - name: Compare
        run: |
          status=0
          (cd project && ../knapbench/build/knapbench ab HEAD^1 HEAD --markdown) > comment.md || status=$?
          if [ "$status" -gt 1 ]; then
            echo "The solver could not be judged; the job's log says why." >> comment.md
          fi
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - name: Comment
        # A pull request from a fork gets a token that cannot comment; it has the job's summary.
        if: ${{ !cancelled() && hashFiles('comment.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          # The mark tells this workflow's comment from those of the same bot's other workflows.
          export MARK='<!-- knapbench -->'
          printf '\n%s\n' "$MARK" >> comment.md
          id=$(gh api --paginate "repos/$GH_REPO/issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARK))) | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GH_REPO/issues/comments/$id" --field body=@comment.md --silent
          else
            gh pr comment "$NUMBER" --body-file comment.md
          fi
