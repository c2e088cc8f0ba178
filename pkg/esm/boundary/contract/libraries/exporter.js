export { boundary_contract_libraries_exporter$Exporter as Exporter } from './../../bundle.js';
