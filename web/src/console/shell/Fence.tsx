import { Alert } from "antd";
import { Component, type ReactNode } from "react";
import { failureText } from "../words/problems";

/** A fault in one screen leaves the menu and the open transfers in view. */
export class Fence extends Component<{ children: ReactNode }, { error?: unknown }> {
  state = { error: undefined };

  static getDerivedStateFromError = (error: unknown) => ({ error });

  render() {
    const { error } = this.state;
    return error ? <Alert type="error" showIcon title={failureText(error)} /> : this.props.children;
  }
}
