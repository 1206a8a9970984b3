# Tracks new commits, keeps the store on the branch solver-history, and publishes the page. It then
# fails if a regression is open. Copy it to .github/workflows/, set the two values under `env`, and
# set the source of Pages to GitHub Actions. If its first run is cut short, the next goes on.
name: Solver history
on:
  push:
    branches: [main]
permissions:
  contents: write
  pages: write
  id-token: write
concurrency: solver-history
env:
  KNAPBENCH_REPOSITORY: OWNER/NAME
  KNAPBENCH_REF: main # better, a commit
jobs:
  track:
    runs-on: ubuntu-24.04
    environment: github-pages
    defaults:
      run:
        working-directory: project
    steps:
      - uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 0
          submodules: recursive
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.KNAPBENCH_REPOSITORY }}
          ref: ${{ env.KNAPBENCH_REF }}
          path: knapbench
          persist-credentials: false
      # Install what your build needs here.
      - name: Build knapbench
        run: make -C ../knapbench -f Makefile.repro build
      - name: Fetch the store
        id: store
        run: |
          if git rev-parse --quiet --verify origin/solver-history; then
            git worktree add -B solver-history ../store origin/solver-history
          else
            git worktree add --detach ../store
            git -C ../store switch --orphan solver-history
          fi
      - name: Track
        timeout-minutes: 120
        run: ../knapbench/build/knapbench track --store ../store
      - name: Save the store
        if: ${{ !cancelled() && steps.store.outcome == 'success' }}
        working-directory: store
        run: |
          git add .
          git diff --cached --quiet && exit
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet -m "Track $GITHUB_SHA"
          git push origin solver-history
      - name: Make the page
        run: |
          ../knapbench/build/knapbench history page --store ../store --out ../site
          mv ../site/history.html ../site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
      - name: Check for open regressions
        run: ../knapbench/build/knapbench history steps --store ../store --strict
