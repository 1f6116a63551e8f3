"""A script that runs axe's accessibility checks on part of a page."""

FIND_SERIOUS_VIOLATIONS = """async (context) => {
  const { violations } = await axe.run(context, { preload: false, resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}"""
