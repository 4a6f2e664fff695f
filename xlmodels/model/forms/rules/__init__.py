"""The rules form: linear models, model trees and tree ensembles."""
