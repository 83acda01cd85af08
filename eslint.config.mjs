// CI installs ESLint outside the tree, so its rules are found from there.
import {createRequire} from 'node:module';

const recommended = createRequire(process.argv[1])('@eslint/js').configs.recommended;
const browser = ['document', 'URLSearchParams', 'window'];
const node = ['Buffer', 'console', 'process', 'setImmediate', 'URL'];

/** @param {string[]} names */
const readOnly = (names) => Object.fromEntries(names.map((name) => [name, 'readonly']));

export default [
    recommended,
    {rules: {'prefer-const': 'error'}},
    {files: ['**/*.mjs'], languageOptions: {globals: readOnly(node)}},
    {files: ['lib/html/page/*.js'], languageOptions: {globals: readOnly(browser)}},
    // These pass functions to the browser.
    {files: ['tests/page/*.mjs', 'bench/*.mjs'], languageOptions: {globals: readOnly(browser)}},
    // Rhino runs these, and its `catch` must name the exception.
    {
        files: ['tests/workloads/*.js'],
        languageOptions: {sourceType: 'script', globals: readOnly(['arguments', 'print'])},
        rules: {'no-unused-vars': ['error', {caughtErrors: 'none'}]},
    },
];
