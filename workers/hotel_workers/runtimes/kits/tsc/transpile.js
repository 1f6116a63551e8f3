// Compiles a TypeScript entry and the files that it imports, each into a JavaScript file beside it.
// Types are not checked, so a bot needs no packages of type declarations.
const fs = require("node:fs");
const path = require("node:path");
const ts = require(process.env.HOTEL_TYPESCRIPT);

const SOURCE = /(?<!\.d)\.([cm]?)ts$/;
const DECLARATION = /\.d\.[cm]?ts$/;

const isFile = (name) => fs.statSync(name, { throwIfNoEntry: false })?.isFile();
const toOutput = (name) => name.replace(SOURCE, ".$1js");

/** The options of the nearest tsconfig.json. Those that this compiler does not know are ignored. */
function readOptions(entry) {
  const isOwnFile = (name) => !path.relative(".", name).startsWith("..") && isFile(name);
  const file = ts.findConfigFile(path.resolve(path.dirname(entry)).replaceAll("\\", "/"), isOwnFile);
  if (!file) return {};
  const { config } = ts.readConfigFile(file, ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config ?? {}, ts.sys, path.dirname(file));
  return options;
}

/** The bot's own file that an import means, if any. Source comes before an old copy of its output. */
function resolve(specifier, importer, options) {
  const { paths, baseUrl, pathsBasePath } = options;
  const lookup = { paths, baseUrl, pathsBasePath, moduleResolution: ts.ModuleResolutionKind.NodeJs, allowJs: true };
  const name = specifier.replace(SOURCE, ".$1js");
  const found = ts.resolveModuleName(name, importer, lookup, ts.sys).resolvedModule;
  if (!found || found.isExternalLibraryImport) return undefined;
  return DECLARATION.test(found.resolvedFileName) ? undefined : found.resolvedFileName;
}

/** Reads the sources, and rewrites their imports to name the files that Node will find. */
function readSources(entry, options) {
  const sources = new Map([[entry, ""]]);
  for (const file of sources.keys()) {
    let text = fs.readFileSync(file, "utf8");
    const imports = ts.preProcessFile(text, true, true).importedFiles.sort((a, b) => b.pos - a.pos);
    for (const { fileName, pos } of imports) {
      const found = resolve(fileName, file, options);
      if (!found) continue;
      if (SOURCE.test(found) && !sources.has(path.resolve(found))) sources.set(path.resolve(found), "");
      const relative = path.relative(path.dirname(file), toOutput(found)).replaceAll("\\", "/");
      text = text.slice(0, pos) + text.slice(pos).replace(fileName, () => `./${relative}`);
    }
    sources.set(file, text);
  }
  return sources;
}

/** Whether the code has a top-level await or import.meta, which CommonJS lacks. */
function needsEsm(node, isTopLevel = true) {
  if (ts.isMetaProperty(node)) return node.keywordToken === ts.SyntaxKind.ImportKeyword;
  if (isTopLevel && (ts.isAwaitExpression(node) || node.awaitModifier)) return true;
  return ts.forEachChild(node, (child) => needsEsm(child, isTopLevel && !ts.isFunctionLike(node)));
}

function main(entry) {
  const options = readOptions(entry);
  const sources = readSources(entry, options);
  const project = isFile("package.json") ? JSON.parse(fs.readFileSync("package.json", "utf8")) : {};
  const parse = ([file, text]) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const isEsm = project.type === "module" || [...sources].some((source) => needsEsm(parse(source)));
  fs.writeFileSync("package.json", JSON.stringify({ ...project, type: isEsm ? "module" : "commonjs" }));

  const hasOldFields = options.target < ts.ScriptTarget.ES2022;
  const host = { getCanonicalFileName: String, getCurrentDirectory: process.cwd, getNewLine: () => "\n" };
  for (const [file, text] of sources) {
    const asEsm = file.endsWith(".mts") || (isEsm && !file.endsWith(".cts"));
    const { outputText, diagnostics } = ts.transpileModule(text, {
      fileName: file,
      reportDiagnostics: true,
      compilerOptions: {
        module: asEsm ? ts.ModuleKind.ES2022 : ts.ModuleKind.CommonJS,
        target: ts.ScriptTarget.ES2022,
        esModuleInterop: true,
        inlineSourceMap: true,
        experimentalDecorators: options.experimentalDecorators,
        useDefineForClassFields: options.useDefineForClassFields ?? !hasOldFields,
      },
    });
    fs.writeFileSync(toOutput(file), outputText);
    process.stderr.write(ts.formatDiagnostics(diagnostics, host));
    if (diagnostics.length) process.exitCode = 1;
  }
}

main(path.resolve(process.argv[2]));
