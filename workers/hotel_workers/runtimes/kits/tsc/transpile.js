// Compiles a TypeScript entry and the files that it imports, each into a JavaScript file beside it.
// Types are not checked, so a bot needs no packages of type declarations.
const fs = require("node:fs");
const path = require("node:path");
const ts = require(process.env.HOTEL_TYPESCRIPT);

const SOURCE = /\.([cm]?)[jt]s$/;
const DECLARATION = /\.d\.[cm]?ts$/;

const isFile = (name) => fs.statSync(name, { throwIfNoEntry: false })?.isFile();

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
  return DECLARATION.test(found.resolvedFileName) ? undefined : path.resolve(found.resolvedFileName);
}

/** The entry and the files that it imports, each with its text and its imports of the bot's own files. */
function readSources(entry, options) {
  const sources = new Map([[entry, undefined]]);
  for (const file of sources.keys()) {
    const text = fs.readFileSync(file, "utf8");
    const imports = ts
      .preProcessFile(text, true, true)
      .importedFiles.map(({ fileName, pos }) => ({ fileName, pos, found: resolve(fileName, file, options) }))
      .filter(({ found }) => found);
    sources.set(file, { text, imports });
    for (const { found } of imports) if (SOURCE.test(found) && !sources.has(found)) sources.set(found, undefined);
  }
  return sources;
}

/** Makes each import name the file that Node will find. */
function rewriteImports(file, { text, imports }, toOutput) {
  for (const { fileName, pos, found } of imports.sort((a, b) => b.pos - a.pos)) {
    const relative = path.relative(path.dirname(file), toOutput(found)).replaceAll("\\", "/");
    text = text.slice(0, pos) + text.slice(pos).replace(fileName, () => `./${relative}`);
  }
  return text;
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
  const parse = ([file, { text }]) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const isEsmProject = project.type === "module";
  // In a CommonJS project, only a file's suffix can make it a module.
  const forcesEsm = !isEsmProject && [...sources].some((source) => needsEsm(parse(source)));
  const toUsualOutput = (file) => file.replace(SOURCE, ".$1js");
  const toOutput = (file) => (forcesEsm && file.endsWith(".ts") ? file.replace(/ts$/, "mjs") : toUsualOutput(file));
  if (toOutput(entry) !== toUsualOutput(entry)) {
    const start = `process.argv[1] = __filename.replace(/js$/, "mjs");
import(require("node:url").pathToFileURL(process.argv[1]));`;
    fs.writeFileSync(toUsualOutput(entry), start);
  }

  const hasOldFields = options.target < ts.ScriptTarget.ES2022;
  const host = { getCanonicalFileName: String, getCurrentDirectory: process.cwd, getNewLine: () => "\n" };
  for (const [file, source] of sources) {
    const output = toOutput(file);
    const asEsm = output.endsWith(".mjs") || (isEsmProject && output.endsWith(".js"));
    const { outputText, diagnostics } = ts.transpileModule(rewriteImports(file, source, toOutput), {
      fileName: file,
      reportDiagnostics: true,
      compilerOptions: {
        module: asEsm ? ts.ModuleKind.ES2022 : ts.ModuleKind.CommonJS,
        target: ts.ScriptTarget.ES2022,
        allowJs: true,
        esModuleInterop: true,
        inlineSourceMap: true,
        experimentalDecorators: options.experimentalDecorators,
        useDefineForClassFields: options.useDefineForClassFields ?? !hasOldFields,
      },
    });
    fs.writeFileSync(output, outputText);
    process.stderr.write(ts.formatDiagnostics(diagnostics, host));
    if (diagnostics.length) process.exitCode = 1;
  }
}

main(path.resolve(process.argv[2]));
