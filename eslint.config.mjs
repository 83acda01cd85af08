// CI installs ESLint outside the tree, so its rules are found from there.
import {createRequire} from 'node:module';

const recommended = createRequire(process.argv[1])('@eslint/js').configs.recommended;
const node = ['Buffer', 'console', 'process', 'setImmediate'];

/** @param {string[]} names */
const readOnly = (names) => Object.fromEntries(names.map((name) => [name, 'readonly']));

export default [
    recommended,
    {rules: {'prefer-const': 'error'}},
    {files: ['**/*.mjs'], languageOptions: {globals: readOnly(node)}},
    // Rhino runs these, and its `catch` must name the exception.
    {
        files: ['tests/workloads/*.js'],
        languageOptions: {sourceType: 'script', globals: readOnly(['arguments', 'print'])},
        rules: {'no-unused-vars': ['error', {caughtErrors: 'none'}]},
    },
];
