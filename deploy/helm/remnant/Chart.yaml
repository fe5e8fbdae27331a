apiVersion: v2
name: remnant
description: Memory for AI agents. The API and the workers, on stores of your own.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
